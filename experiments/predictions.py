"""Evaluates the scorer with 300, 2,000 and all training texts, against tf-idf and an encoder.

python experiments/predictions.py --sets=DIRECTORY --rows=scorer,tfidf

Each subdirectory is a data set, with train300.csv, train2000.csv, train.csv, dev.csv and test.csv. Their
columns are `text` and `label`: negative, neutral and positive, or stars. The score is macro-F1 or, for stars,
the quadratically weighted kappa. In brackets is the expected calibration error, in ten bins of equal size.
The scorer does not depend on the trained vectors, so none are trained here.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from absl import app, flags
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import cohen_kappa_score, f1_score

import sentjax
from sentjax.encoders.transformer import TransformerEncoder
from sentjax.models.scorer.fitting import fit_scorer
from sentjax.models.scorer.pretrained_features import NO_MEANINGS, Meanings
from sentjax.polarity.pretrained import open_encoder
from sentjax.polarity.prior import build_prior
from sentjax.polarity.seeds import choose_seeds
from sentjax.scoring import Scorer
from sentjax.scoring.text_encoder import TextEncoder
from sentjax.text.tokens import TokenReader
from sentjax.vectors.scorer_loading import resolve_scorer

DATASETS_DIRECTORY = flags.DEFINE_string("sets", None, "The directory of data sets.", required=True)
DATASET_NAMES = flags.DEFINE_list("only", None, "The names of the data sets to evaluate. Default: all.")
METHOD_NAMES = flags.DEFINE_list(
    "rows", "scorer,tfidf", "The methods: any of scorer, pretrained, contextual, lexicon, tfidf and encoder."
)
TRAINING_SPLITS = flags.DEFINE_list("sizes", "train300,train2000,train", "The stems of the training files.")
EVALUATION_SPLIT = flags.DEFINE_string("part", "dev", "The stem of the evaluation file.")

Predictions = tuple[np.ndarray, np.ndarray | None]  # [texts] predicted classes, and [texts] confidences
EMBEDDING_CACHE: dict[str, np.ndarray] = {}


@cache
def load_cached_encoder() -> TransformerEncoder:
    """Returns the encoder with a cache of text embeddings, since several methods and splits share texts."""
    model = open_encoder("auto")
    assert isinstance(model, TransformerEncoder)

    @dataclass
    class CachingTransformer(TransformerEncoder):
        def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
            if uncached_texts := [text for text in dict.fromkeys(texts) if text not in EMBEDDING_CACHE]:
                EMBEDDING_CACHE.update(zip(uncached_texts, super().embed_texts(uncached_texts), strict=True))
            return np.array([EMBEDDING_CACHE[text] for text in texts])

    return CachingTransformer(model.name, model.revision)


def predict_classes(scorer: Scorer | None, texts: pl.Series) -> Predictions:
    assert scorer is not None
    (batch,) = scorer.score_batches([texts])
    class_names = np.array([*scorer.classes, "unknown"])
    return class_names[batch.class_indices], None if batch.probabilities is None else batch.confidences


def predict_with_scorer(
    train_path: Path, texts: pl.Series, pretrained: bool = False, contextual: bool = False
) -> Predictions:
    corpus, pretrained_features, context = sentjax.read_corpus(train_path), NO_MEANINGS, None
    if pretrained:
        words = sentjax.Joint().get_vocabulary(corpus)
        pretrained_features = Meanings.of(
            build_prior(load_cached_encoder(), corpus, words, None), corpus.language
        )
    if contextual:
        context = TextEncoder(load_cached_encoder().name, load_cached_encoder().revision)
        vars(context)["_encoder"] = load_cached_encoder()
    return predict_classes(
        fit_scorer(corpus, choose_seeds(None, corpus), 0, pretrained_features, context), texts
    )


def predict_from_features(train_features: Any, labels: np.ndarray, test_features: Any) -> Predictions:
    """Fits a class-balanced logistic regression or, for stars, a ridge regression.

    The ridge scores are thresholded at quantiles that reproduce the class proportions of `labels`.
    """
    classes, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if not classes[0].isdigit():
        return LogisticRegression(alpha=0.1, class_weight="balanced", max_iter=300).fit(
            train_features, labels
        ).predict(test_features), None
    scores = Ridge().fit(train_features, codes).predict(test_features)
    return classes[np.quantile(scores, counts.cumsum()[:-1] / counts.sum()).searchsorted(scores)], None


def predict_with_tfidf(train_path: Path, texts: pl.Series) -> Predictions:
    table, tokenize = read_string_table(train_path), sentjax.read_corpus(train_path).tokenizer
    train_texts, test_texts = (
        [" ".join(words) for words in tokenize(column)] for column in (table["text"], texts)
    )
    vectorizer = TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True)
    return predict_from_features(
        vectorizer.fit_transform(train_texts), table["label"].to_numpy(), vectorizer.transform(test_texts)
    )


def predict_with_encoder(train_path: Path, texts: pl.Series) -> Predictions:
    """Embeds the texts after the same normalisation as in the contextual scorer."""
    table, reader = read_string_table(train_path), TokenReader(sentjax.read_corpus(train_path).tokenizer)
    train_features, test_features = (
        load_cached_encoder().embed_texts(reader.read(column).to_texts()) for column in (table["text"], texts)
    )
    train_features, test_features = (
        rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in (train_features, test_features)
    )
    return predict_from_features(train_features, table["label"].to_numpy(), test_features)


METHODS: dict[str, Callable[[Path, pl.Series], Predictions]] = {
    "scorer": predict_with_scorer,
    "pretrained": lambda train_path, texts: predict_with_scorer(train_path, texts, pretrained=True),
    "contextual": lambda train_path, texts: predict_with_scorer(
        train_path, texts, pretrained=True, contextual=True
    ),
    "lexicon": lambda train_path, texts: predict_classes(
        resolve_scorer(sentjax.induce_lexicon(train_path)), texts
    ),
    "tfidf": predict_with_tfidf,
    "encoder": predict_with_encoder,
}


def read_string_table(path: Path) -> pl.DataFrame:
    return pl.read_csv(path, infer_schema=False)


def compute_score(labels: np.ndarray, predictions: np.ndarray) -> float:
    """Returns macro-F1 or, for stars, kappa. "unknown" counts as wrong; for stars, as the furthest class."""
    classes = np.unique(labels)
    if not classes[0].isdigit():
        return 100 * f1_score(labels, predictions, labels=classes, average="macro")
    furthest_classes = np.where(labels > classes[len(classes) // 2], classes[0], classes[-1])
    return 100 * cohen_kappa_score(
        labels, np.where(np.isin(predictions, classes), predictions, furthest_classes), weights="quadratic"
    )


def compute_calibration_error(is_correct: np.ndarray, probabilities: np.ndarray) -> float:
    bins = np.array_split(np.argsort(probabilities), 10)
    return 100 * float(
        np.mean([abs(is_correct[indices].mean() - probabilities[indices].mean()) for indices in bins])
    )


def main(_: list[str]) -> None:
    directories = (
        [Path(DATASETS_DIRECTORY.value, name) for name in DATASET_NAMES.value]
        if DATASET_NAMES.value
        else sorted(Path(DATASETS_DIRECTORY.value).iterdir())
    )
    print("| set |", " | ".join(METHOD_NAMES.value), "|\n|" + " --- |" * (1 + len(METHOD_NAMES.value)))
    scores = np.zeros((len(directories), len(METHOD_NAMES.value), len(TRAINING_SPLITS.value)))
    for directory, dataset_scores in zip(directories, scores, strict=True):
        test_table, cells = read_string_table(directory / f"{EVALUATION_SPLIT.value}.csv"), []
        labels = test_table["label"].to_numpy().astype(str)
        for method, method_scores in zip(METHOD_NAMES.value, dataset_scores, strict=True):
            for index, training_split in enumerate(TRAINING_SPLITS.value):
                predictions, probabilities = METHODS[method](
                    directory / f"{training_split}.csv", test_table["text"]
                )
                method_scores[index] = compute_score(labels, predictions.astype(str))
            cells.append(" / ".join(f"{value:.1f}" for value in method_scores))
            if probabilities is not None and not labels[0].isdigit():
                cells[-1] += (
                    f" ({compute_calibration_error(predictions == labels, np.nan_to_num(probabilities)):.1f})"
                )
        print(f"| {directory.name} |", " | ".join(cells), "|", flush=True)
    means = (" / ".join(f"{value:.1f}" for value in method) for method in scores.mean(axis=0))
    print("| mean |", " | ".join(means), "|")


if __name__ == "__main__":
    app.run(main)
