"""Sentence polarity classification from word vectors (BESWE, task 3; PSWV, table 4.2)."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from sentjax.corpus import Corpus
from sentjax.evaluation.benchmarks import as_corpus
from sentjax.evaluation.coverage import find_rows, get_word_counts, mask_duplicate_texts, seen_texts
from sentjax.evaluation.examples import LabelledSubset, require_label_signs
from sentjax.evaluation.outcomes import BenchmarkOutcomes, compute_majority_baseline
from sentjax.evaluation.probe import fit_linear_probe
from sentjax.evaluation.scores import Score, compute_f1, compute_proportion
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors import Vectors, as_vectors
lazy from sentjax.evaluation.fitting import classify_with_network

CLASSIFIERS = ("linear", "cnn", "lstm")
RARE_COUNT_THRESHOLDS = (5, 10)
RARE_TOKEN_FRACTION = 0.1
_MIN_DISTINCT_TEXTS = 10

ClassifyFunction = Callable[[Vectors, LabelledSubset, LabelledSubset, LabelledSubset], np.ndarray]


class DataSplit(NamedTuple):
    """The text indices of each part of a corpus."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


class _TestPredictions(NamedTuple):
    """The test texts, and bool [test texts] arrays. `predictions` is true for "positive"."""

    test: LabelledSubset
    predictions: np.ndarray
    is_seen: np.ndarray
    is_duplicate: np.ndarray
    is_scorable: np.ndarray


def split_texts(corpus: Corpus, seed: int = 0) -> DataSplit:
    """Split the positive and negative texts 6:2:2 into train, validation and test indices.

    Args:
      corpus: labelled texts. Duplicates of a text are assigned to the same part.
      seed: the random seed of the split.
    """
    labelled_indices = np.flatnonzero(require_label_signs(corpus))
    distinct_hashes, inverse_indices = np.unique(corpus.text_hashes[labelled_indices], return_inverse=True)
    if len(distinct_hashes) < _MIN_DISTINCT_TEXTS:
        raise InputError(
            f"the split needs at least {_MIN_DISTINCT_TEXTS} distinct labelled texts, "
            f"got {len(distinct_hashes)}: add labelled texts"
        )
    fold_indices = (
        np.random.default_rng(seed).permutation(len(distinct_hashes))[inverse_indices]
        * 5
        // len(distinct_hashes)
    )
    return DataSplit(
        labelled_indices[fold_indices < 3],
        labelled_indices[fold_indices == 3],
        labelled_indices[fold_indices == 4],
    )


def sentence_polarity(
    vectors: Vectors,
    corpus: Corpus | PathLike,
    test: Corpus | PathLike | None = None,
    *,
    classifier: str = "linear",
    keep_seen: bool = False,
    seed: int = 0,
    epochs: int = 20,
    tune: bool = False,
) -> dict[str, Score]:
    """Train a classifier of positive and negative texts, and evaluate it on held-out texts.

    Args:
      vectors: the word vectors to evaluate.
      corpus: labelled texts, their file, or the name of a data set. They are split by `split_texts`.
      test: separate test texts. If given, the test part of `corpus` is added to the training part.
      classifier: "linear" for logistic regression on the mean of the unit vectors, "cnn" or "lstm".
      keep_seen: include the test texts that the vectors or the classifier were trained on.
      seed: the random seed of the split and of the network.
      epochs: the maximum number of epochs of a network. It stops early on validation accuracy.
      tune: fine-tune the network's copy of the word vectors.

    Returns:
      "accuracy", and the positive class's "precision", "recall" and "f1". If the vectors have counts,
      also "accuracy_under_5", "f1_under_10" and so on, for the texts in which more than 10% of the
      tokens have a training count below 5 or 10.
    """
    if classifier not in CLASSIFIERS:
        raise InputError(f"`classifier` must be one of {', '.join(CLASSIFIERS)}, not {classifier!r}")
    vectors = as_vectors(vectors)
    corpus, test = as_corpus(corpus), None if test is None else as_corpus(test)
    classify: ClassifyFunction = _classify_with_linear_probe
    if classifier != "linear":
        classify = partial(classify_with_network, kind=classifier, seed=seed, epochs=epochs, tune=tune)
    return _compute_scores(vectors, _predict_test_texts(vectors, corpus, test, classify, keep_seen, seed))


def compute_probe_outcomes(vectors: Vectors, corpus: Corpus, test: Corpus | None) -> BenchmarkOutcomes:
    """Return the per-text accuracy of `sentence_polarity(vectors, corpus, test)` with its defaults."""
    result = _predict_test_texts(vectors, corpus, test, _classify_with_linear_probe, keep_seen=False, seed=0)
    expected = result.test.is_positive[result.is_scorable]
    is_correct = result.predictions[result.is_scorable] == expected
    return BenchmarkOutcomes(
        _compute_scores(vectors, result)["accuracy"], compute_majority_baseline(expected), is_correct
    )


def _predict_test_texts(
    vectors: Vectors,
    corpus: Corpus,
    test: Corpus | None,
    classify: ClassifyFunction,
    keep_seen: bool,
    seed: int,
) -> _TestPredictions:
    split, rows = split_texts(corpus, seed), find_rows(vectors, corpus.words)
    if test is None:
        train, held_out = LabelledSubset(corpus, split.train, rows), LabelledSubset(corpus, split.test, rows)
    else:
        train = LabelledSubset(corpus, np.r_[split.train, split.test], rows)
        held_out = LabelledSubset(
            test, np.flatnonzero(require_label_signs(test)), find_rows(vectors, test.words)
        )
    if train.is_positive.all() or not train.is_positive.any():
        raise InputError("the classifier's training texts are all of one class: add texts of the other class")

    is_seen = np.zeros(len(held_out.corpus), bool) if keep_seen else seen_texts(vectors, held_out.corpus)
    if test is not None and not keep_seen:  # also exclude the classifier's training texts
        is_seen |= np.isin(
            test.text_hashes, np.setdiff1d(corpus.text_hashes[require_label_signs(corpus) != 0], np.uint64(0))
        )
    predictions = classify(vectors, train, LabelledSubset(corpus, split.validation, rows), held_out)
    is_duplicate = mask_duplicate_texts(held_out.corpus)[held_out.text_indices]
    is_seen = is_seen[held_out.text_indices] & ~is_duplicate
    is_scorable = ~is_seen & ~is_duplicate & (held_out.sum_over_tokens(held_out.word_rows >= 0) > 0)
    return _TestPredictions(held_out, predictions, is_seen, is_duplicate, is_scorable)


def _classify_with_linear_probe(
    vectors: Vectors, train: LabelledSubset, validation: LabelledSubset, test: LabelledSubset
) -> np.ndarray:
    """Train on `train` and `validation`, as the probe has no hyperparameter to tune, and predict `test`."""
    train_and_validation = LabelledSubset(
        train.corpus, np.r_[train.text_indices, validation.text_indices], train.word_rows
    )
    return fit_linear_probe(
        train_and_validation.encode(vectors), train_and_validation.is_positive, penalty=10
    ).predict(test.encode(vectors))


def _compute_scores(vectors: Vectors, result: _TestPredictions) -> dict[str, Score]:
    test, predictions, is_seen, is_duplicate, is_scorable = result
    subsets = {"": np.ones(len(predictions), bool)}
    if vectors.counts is not None:
        counts, lengths = (
            get_word_counts(vectors, test.word_rows),
            np.diff(test.corpus.offsets)[test.text_indices],
        )
        subsets |= {
            f"_under_{threshold}": test.sum_over_tokens(counts < threshold) / lengths > RARE_TOKEN_FRACTION
            for threshold in RARE_COUNT_THRESHOLDS
        }
    scores: dict[str, Score] = {}
    for suffix, subset in subsets.items():
        predicted, expected = predictions[subset & is_scorable], test.is_positive[subset & is_scorable]
        true_positives, error_count = np.sum(predicted & expected), np.sum(predicted != expected)
        metrics = {
            "accuracy": compute_proportion(len(expected) - error_count, len(expected)),
            "precision": compute_proportion(true_positives, predicted.sum()),
            "recall": compute_proportion(true_positives, expected.sum()),
            "f1": compute_f1(true_positives, error_count),
        }
        coverage = len(expected), subset.sum(), np.sum(subset & is_seen), np.sum(subset & is_duplicate)
        scores |= {name + suffix: score.with_coverage(*coverage) for name, score in metrics.items()}
    return scores
