"""The dynamic lexicon on seed words held out from training, with an ablation of its four features.

python experiments/dynamic_lexicon.py --data=imdb --seeds=opinion-lexicon/ --texts=1500

The seed words are split 3:1:1 into train, dev and test by hash. During training the held-out words are tagged
O like any word outside the lexicon, as undiscovered sentiment words are in real use.
"""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from absl import app, flags
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

from sentjax import Lexicon, Vectors, read_corpus, read_lexicon
from sentjax.induction.dynamic import FEATURES, ParsedCorpus, fit_labeller, parse_corpus, train_ecbow_vectors
from sentjax.text.io.readers import read_texts

DATA = flags.DEFINE_string("data", "imdb", "Labelled texts. The vectors are trained on all of them.")
SEED_LEXICONS = flags.DEFINE_list("seeds", ["vader"], "The seed lexicons, which are merged.")
MAX_TEXTS = flags.DEFINE_integer(
    "texts", None, "The maximum number of texts to parse and tag, evenly spaced."
)
SPLIT = flags.DEFINE_enum("part", "dev", ["dev", "test"], "The split of held-out words to score.")
RUN_COUNT = flags.DEFINE_integer("runs", 2, "The number of labellers to train for each row.")
STEP_COUNT = flags.DEFINE_integer("steps", None, "Overrides the labeller's number of training steps.")
ABLATE = flags.DEFINE_bool("ablate", True, "--noablate trains only the labeller with all features.")

SPLIT_BY_BUCKET = ("train", "train", "train", "dev", "test")
MIN_COUNT = 3
COLUMNS = ("polarity AUC", "detection AUC", "right tag", "opposite tag", "unlisted words tagged")
ABLATIONS: dict[str, dict[str, Any]] = {
    "all four features": {},
    **{f"no {name}": {"features": ",".join(f for f in FEATURES if f != name)} for name in FEATURES},
    "word alone": {"features": "word"},
    "all four, no masking": {"masking": 0},
}

TagProbabilities = Mapping[str, np.ndarray]  # word -> [3] probabilities of the tags P, O and N


def select_split(seed_lexicon: Lexicon, split: str) -> Lexicon:
    return Lexicon(
        {
            word: score
            for word, score in seed_lexicon.items()
            if score and SPLIT_BY_BUCKET[zlib.crc32(word.encode()) % len(SPLIT_BY_BUCKET)] == split
        }
    )


def compute_scores(predictions: TagProbabilities, held_out: Lexicon, seed_lexicon: Lexicon) -> list[float]:
    """Returns the metrics in `COLUMNS`, in percent. An unlisted word is in no split of `seed_lexicon`."""
    words = [word for word in predictions if word in held_out or word not in seed_lexicon]
    signs = np.sign([held_out.get(word, 0) for word in words])
    probabilities, is_held_out = np.array([predictions[word] for word in words]), signs != 0
    positive, neutral, negative = probabilities.T
    tags = 1 - probabilities.argmax(axis=1)
    return [
        100 * float(value)
        for value in (
            roc_auc_score(signs[is_held_out], (positive - negative)[is_held_out]),
            roc_auc_score(is_held_out, -neutral),
            np.mean(tags[is_held_out] == signs[is_held_out]),
            np.mean(tags[is_held_out] == -signs[is_held_out]),
            np.mean(tags[~is_held_out] != 0),
        )
    ]


def predict_with_labeller(
    parsed: ParsedCorpus, training_seeds: Lexicon, vectors: Vectors, **options: Any
) -> TagProbabilities:
    pooled = fit_labeller(parsed, training_seeds, vectors=vectors, **options).pool_probabilities(parsed)
    return {word: rows.mean(axis=0) for word, rows in pooled.items() if len(rows) >= MIN_COUNT}


def predict_with_regression(words: list[str], training_seeds: Lexicon, vectors: Vectors) -> TagProbabilities:
    """Fits a softmax over P, O and N to the word vectors alone, with the labeller's words and tags."""
    features = scale([vectors[word] / np.linalg.norm(vectors[word]) for word in words])
    tags = 1 - np.sign([training_seeds.get(word, 0) for word in words])
    class_weights = {tag: np.mean(tags == tag) ** -0.5 for tag in np.unique(tags)}
    model = LogisticRegression(class_weight=class_weights, max_iter=1000).fit(features, tags)
    return dict(zip(words, model.predict_proba(features), strict=True))


def parse_sample(data: str, max_texts: int | None) -> ParsedCorpus:
    texts = [text for batch in read_texts(data) for text in batch.texts.to_list()]
    indices = np.linspace(0, len(texts) - 1, min(max_texts or len(texts), len(texts)), dtype=int)
    return parse_corpus([texts[index] for index in indices])


def main(_: list[str]) -> None:
    parsed, vectors = parse_sample(DATA.value, MAX_TEXTS.value), train_ecbow_vectors(read_corpus(DATA.value))
    seed_lexicon = read_lexicon(SEED_LEXICONS.value).rekey(parsed.corpus.tokenizer.normalize)
    training_seeds, held_out = select_split(seed_lexicon, "train"), select_split(seed_lexicon, SPLIT.value)

    def print_row(name: str, runs: list[TagProbabilities]) -> None:
        values = np.array([compute_scores(predictions, held_out, seed_lexicon) for predictions in runs])
        half_ranges = [f" ± {half_range:.1f}" * (len(runs) > 1) for half_range in np.ptp(values, axis=0) / 2]
        cells = (
            f"{mean:.1f}{half_range}"
            for mean, half_range in zip(values.mean(axis=0), half_ranges, strict=True)
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    print(f"| | {' | '.join(COLUMNS)} |\n| --- |{' ---: |' * len(COLUMNS)}")
    for name, options in list(ABLATIONS.items())[: None if ABLATE.value else 1]:
        runs = [
            predict_with_labeller(
                parsed, training_seeds, vectors, seed=seed, steps=STEP_COUNT.value, **options
            )
            for seed in range(RUN_COUNT.value)
        ]
        print_row(name, runs)
    words = [word for word in runs[0] if word in vectors]
    print_row("logistic regression on the vector", [predict_with_regression(words, training_seeds, vectors)])
    signs = [held_out[word] > 0 for word in words if word in held_out]
    print(
        f"\n{parsed.corpus}. Held out: {sum(signs)} positive and {len(signs) - sum(signs)} negative words; "
        f"unlisted: {sum(word not in seed_lexicon for word in words):,}. "
        f"Mean ± half the range of {RUN_COUNT.value} runs."
    )


if __name__ == "__main__":
    app.run(main)
