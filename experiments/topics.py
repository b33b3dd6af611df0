"""Reproduces the topic results in docs/results/analysis.md, on the SemEval-2014 restaurant sentences.

sentjax train --data=yelp.csv.gz --out=yelp
python experiments/topics.py --data=semeval2014_restaurants --run=yelp --part=test
"""

import gzip
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
from absl import app, flags

from sentjax import analyze

DATA = flags.DEFINE_string("data", None, "The directory with SemEval's two XML files.")
RUN_DIRECTORY = flags.DEFINE_string(
    "run", None, "A directory from sentjax train. Default: the built-in lexicon."
)
SPLIT = flags.DEFINE_enum("part", "train", ["train", "test"], "The split to score. Tune on train only.")

FILE_PATTERNS = {"train": "Restaurants_Train_v2.xml*", "test": "Restaurants_Test_Gold.xml*"}
SIGNS = {"negative": -1, "neutral": 0, "positive": 1}


def read_split(directory: str, split: str) -> tuple[list[str], pl.DataFrame]:
    """Returns the sentences, and each aspect term's sentence row and sign (null for "conflict")."""
    (path,) = Path(directory).glob(FILE_PATTERNS[split])
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    sentences = ElementTree.fromstring(content).findall("sentence")
    terms = [
        (row, term.attrib["term"], SIGNS.get(term.attrib["polarity"]))
        for row, sentence in enumerate(sentences, 1)
        for term in sentence.iter("aspectTerm")
    ]
    texts = [sentence.findtext("text", "") for sentence in sentences]
    return texts, pl.DataFrame(terms, ["row", "topic", "sign"], orient="row")


def score_terms(texts: list[str], terms: pl.DataFrame, run_directory: str | None) -> dict[str, float]:
    """Scores each term as a topic. A term with no mention, or with polarity 0, counts as an error."""
    mentions = analyze(texts, run=run_directory, topics={term: [] for term in terms["topic"]}).mentions
    scored_terms = terms.drop_nulls().join(mentions.cast({"row": pl.Int64}), on=["row", "topic"], how="left")
    polar_terms = scored_terms.filter(pl.col("sign") != 0)
    mixed_terms = polar_terms.filter(pl.col("sign").n_unique().over("row") == 2)

    def compute_balanced_accuracy(rows: pl.DataFrame, prediction: pl.Expr) -> float:
        recalls = rows.group_by("sign").agg(prediction.eq_missing(pl.col("sign")).mean().alias("recall"))
        return round(100 * recalls.select(pl.mean("recall")).item(), 1)

    return {
        f"positive against negative, {len(polar_terms):,} terms": compute_balanced_accuracy(
            polar_terms, pl.col("polarity").sign()
        ),
        f"in sentences with both, {len(mixed_terms):,} terms": compute_balanced_accuracy(
            mixed_terms, pl.col("polarity").sign()
        ),
        f"three classes, {len(scored_terms):,} terms": compute_balanced_accuracy(
            scored_terms, pl.col("sentiment").replace_strict(SIGNS)
        ),
    }


def main(_: list[str]) -> None:
    assert DATA.value
    for name, accuracy in score_terms(*read_split(DATA.value, SPLIT.value), RUN_DIRECTORY.value).items():
        print(f"Balanced accuracy, {name}: {accuracy}%")
    texts, terms = read_split(DATA.value, "train")
    topics, gold_terms = (
        analyze(texts, run=RUN_DIRECTORY.value).overall_topics["topic"],
        terms["topic"].str.to_lowercase(),
    )
    for min_count in (1, 10):
        frequent_terms = set(
            gold_terms.filter(gold_terms.to_frame().select(pl.len().over("topic")).to_series() >= min_count)
        )
        unmatched_topics = [topic for topic in topics if topic not in frequent_terms]
        print(
            f"{len(topics) - len(unmatched_topics)} of {len(topics)} topics are marked {min_count}+ times; "
            f"not {unmatched_topics}"
        )


if __name__ == "__main__":
    flags.mark_flag_as_required("data")
    app.run(main)
