"""Induced lexicons against general ones: precision and recall, top words, the sweep over H, and errors.

python experiments/lexicons.py --data=waimai_10k

A fifth of the texts is held out. Seed words are excluded from the evaluation of every method.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np
from absl import app, flags
from common.corpora import LabelledText, read_labelled_texts
from sklearn.metrics import roc_auc_score

from sentjax import Corpus, Lexicon, induce_lexicon, read_lexicon
from sentjax.induction import sopmi_candidates

DATA = flags.DEFINE_string("data", None, "Labelled texts: names or files, joined by +.", required=True)
MAX_TEXTS = flags.DEFINE_integer("texts", None, "The maximum number of texts to use.")
SEED_LEXICON = flags.DEFINE_string("lexicon", "chinese", "The seed lexicon.")
REFERENCES = flags.DEFINE_list("references", "dutir,ntusd,hownet", "The general lexicons to score against.")

MIN_TEXT_COUNT = 3


def build_corpus(texts: Sequence[LabelledText]) -> Corpus:
    return Corpus.from_texts(*zip(*texts, strict=True))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = (f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])
    print(f"### {title}\n", *lines, "", sep="\n", flush=True)


def select_significant_words(lexicon: Lexicon) -> dict[str, float]:
    return {word: score for word, score in lexicon.items() if abs(score) >= lexicon.uncertainties[word]}


def evaluate_words(lexicon: Lexicon, gold: Mapping[str, float]) -> str:
    """Formats the precision and recall of scores at least one standard error from 0, and the AUC of all."""
    significant_words = select_significant_words(lexicon)
    is_correct = [
        significant_words[word] * score > 0 for word, score in gold.items() if word in significant_words
    ]
    auc = roc_auc_score([score > 0 for score in gold.values()], [lexicon.get(word, 0) for word in gold])
    return " / ".join(f"{100 * x:.1f}" for x in (np.mean(is_correct), sum(is_correct) / len(gold), auc))


def evaluate_texts(lexicon: Lexicon, corpus: Corpus) -> str:
    """Formats the AUC of scoring each text by the summed weights of its distinct words."""
    assert corpus.labels
    weights, signs = np.array([lexicon.weights.get(word, 0) for word in corpus.words]), corpus.labels.signs
    sums = np.array([weights[np.unique(ids)].sum() for ids in np.split(corpus.ids, corpus.offsets[1:-1])])
    return f"{100 * roc_auc_score(signs[signs != 0], sums[signs != 0]):.1f}"


def sweep_thresholds(corpus: Corpus, gold: Mapping[str, float]) -> Iterable[list[object]]:
    for threshold in None, -2, -1, 0, 1, 2, 3:
        lexicon = induce_lexicon(corpus, method="sopmi", threshold=threshold)
        positive_percentage = f"{100 * np.mean([score > 0 for score in lexicon.values()]):.0f}%"
        yield [
            "default" if threshold is None else threshold,
            len(lexicon),
            positive_percentage,
            evaluate_words(lexicon, gold),
        ]


def compute_coverage(texts: Sequence[LabelledText], seed_lexicon: Lexicon) -> list[str]:
    """Returns how often lexicons from two disjoint halves agree within 1.96 standard errors, by count bin."""
    first, second = (
        induce_lexicon(build_corpus(texts[half::2]), seeds=seed_lexicon, seed=9 * half) for half in (0, 1)
    )
    words = [word for word in first if word in second]
    is_covered = np.array(
        [
            abs(first[w] - second[w]) < 1.96 * np.hypot(first.uncertainties[w], second.uncertainties[w])
            for w in words
        ]
    )
    count_bins = np.digitize([(first.counts[word] + second.counts[word]) / 2 for word in words], [10, 100])
    return [f"{100 * is_covered[count_bins == count_bin].mean():.0f}%" for count_bin in range(3)]


def main(_: list[str]) -> None:
    texts = read_labelled_texts(DATA.value, MAX_TEXTS.value)
    texts = [texts[index] for index in np.random.default_rng(0).permutation(len(texts))]
    training_texts = texts[len(texts) // 5 :]
    held_out, corpus = build_corpus(texts[: len(texts) // 5]), build_corpus(training_texts)
    seed_lexicon, references = (
        read_lexicon(SEED_LEXICON.value),
        {name: read_lexicon(name) for name in REFERENCES.value},
    )
    combined = induce_lexicon(corpus, seeds=seed_lexicon)
    lexicons = {
        "sopmi": induce_lexicon(corpus, method="sopmi"),
        "combined, labels alone": induce_lexicon(corpus, seeds="none"),
        "combined, seeds alone": induce_lexicon(
            Corpus.from_texts(text for text, _ in training_texts), seeds=seed_lexicon
        ),
        "combined": combined,
    }

    def select_gold_words(reference: Lexicon) -> dict[str, float]:
        eligible_words = (
            word
            for word, count in combined.counts.items()
            if count >= MIN_TEXT_COUNT and word not in seed_lexicon
        )
        return {word: reference[word] for word in eligible_words if reference.get(word)}

    gold_by_reference = {name: select_gold_words(reference) for name, reference in references.items()}
    print_table(
        f"Precision / recall / AUC from {len(corpus):,} texts",
        [
            "method",
            *(f"{name} ({len(words):,})" for name, words in gold_by_reference.items()),
            "held-out texts",
        ],
        (
            [
                name,
                *(evaluate_words(lexicon, words) for words in gold_by_reference.values()),
                evaluate_texts(lexicon, held_out),
            ]
            for name, lexicon in lexicons.items()
        ),
    )
    merged_reference = Lexicon.merge(*references.values())
    print_table(
        "SO-PMI over H",
        ["H", "entries", "positive", "precision / recall / AUC"],
        sweep_thresholds(corpus, select_gold_words(merged_reference)),
    )

    candidates = [row for row in sopmi_candidates(corpus, candidates="comments") if not row.dropped_by]
    frequent_candidates = sorted(candidates, key=lambda row: -row.positive - row.negative)[:30]
    new_words = [word for word in combined if word not in seed_lexicon]
    unlisted_words = [word for word in new_words if word not in merged_reference]
    word_lists = {
        f"the most frequent of {len(candidates)} comments": (
            f"{row.text} {row.so_pmi:+.1f}" for row in frequent_candidates
        ),
        "most positive": new_words[:15],
        "most negative": islice(reversed(new_words), 15),
        "most positive, in no general lexicon": unlisted_words[:15],
        "most negative, in no general lexicon": islice(reversed(unlisted_words), 15),
    }
    print_table(
        "Top words, seeds aside",
        ["list", "words"],
        ([name, ", ".join(words)] for name, words in word_lists.items()),
    )
    print_table(
        "Coverage of 95% intervals",
        ["under 10 texts", "10 to 99", "100 or more"],
        [compute_coverage(texts, seed_lexicon)],
    )


if __name__ == "__main__":
    app.run(main)
