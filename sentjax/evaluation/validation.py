"""Metrics of word vectors on held-out texts, fast enough to compute after every epoch."""

import logging
import os

import numpy as np

from sentjax.corpus import Corpus
from sentjax.corpus.reading import read_with_options
from sentjax.corpus.selection import build_bag_of_words, build_token_matrix, draw_sample_mask, select_texts
from sentjax.evaluation.probe import fit_linear_probe
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors import Provenance, Vectors
from sentjax.vectors.cosine import l2_normalize

log = logging.getLogger(__name__)

MAX_SAMPLE_SIZE = 5000
# A large penalty, because vectors trained on the labels separate training texts better than new texts.
L2_PENALTY = 100.0


class Validator:
    """Maps vectors to the metrics `loss`, `accuracy` and `cohesion`.

    `loss` and `accuracy` are those of a logistic regression on each text's mean vector, and need labels.
    `cohesion` needs none: it measures how much more similar two words of one text are than any two words.

    Args:
      corpus: the training texts.
      held_out: the validation texts. Those that are also in `corpus` are excluded, unless all are.
    """

    def __init__(self, corpus: Corpus, held_out: Corpus) -> None:
        self.fingerprint = held_out.fingerprint
        self.held_out = _sample_texts(held_out, _mask_unseen_texts(corpus, held_out))
        self.probe_corpus: Corpus | None = None
        self.is_scored = _get_class_names(self.held_out) != ""
        if self.is_scored.any():
            self.probe_corpus = _sample_texts(corpus, _get_class_names(corpus) != "")
            if not len(self.probe_corpus):  # no training labels: fit the probe on half of `held_out`
                is_probe_training = self.is_scored & (self.held_out.text_hashes >> 32 & 1 == 0)
                self.probe_corpus, self.is_scored = (
                    select_texts(self.held_out, is_probe_training),
                    self.is_scored & ~is_probe_training,
                )
            probe_classes = set(_get_class_names(self.probe_corpus))
            if len(probe_classes) < 2 or not probe_classes & set(
                _get_class_names(self.held_out)[self.is_scored]
            ):
                raise InputError(
                    "the held-out texts need at least 2 of the classes of the training texts: "
                    "check their labels, or add more held-out texts"
                )
            log.info(
                "Validation loss and accuracy are those of a linear probe, on %d non-neutral texts",
                self.is_scored.sum(),
            )

    def __call__(self, vectors: Vectors) -> dict[str, float]:
        table = _build_vector_table(vectors, self.held_out)
        if not table.any():
            raise InputError("the held-out texts contain none of the words of the training texts")
        scores = self._compute_probe_metrics(vectors, self.probe_corpus, table) if self.probe_corpus else {}
        return scores | {"cohesion": _compute_cohesion(self.held_out, table)}

    def _compute_probe_metrics(
        self, vectors: Vectors, probe_corpus: Corpus, table: np.ndarray
    ) -> dict[str, float]:
        probe = fit_linear_probe(
            _compute_mean_vectors(probe_corpus, _build_vector_table(vectors, probe_corpus)),
            _get_class_names(probe_corpus),
            L2_PENALTY,
        )
        probabilities = probe.predict_proba(_compute_mean_vectors(self.held_out, table)[self.is_scored])
        is_true_class = _get_class_names(self.held_out)[self.is_scored, None] == probe.classes_
        return {
            "loss": float(-np.log((probabilities * is_true_class).sum(1).clip(min=1e-6)).mean()),
            "accuracy": float(is_true_class[np.arange(len(probabilities)), probabilities.argmax(1)].mean()),
        }


def read_held_out(held_out: Corpus | PathLike, corpus: Corpus) -> Corpus:
    """Return `held_out` as a Corpus. A file is read with the options of the training `corpus`."""
    if isinstance(held_out, Corpus):
        return held_out
    if not isinstance(held_out, str | os.PathLike):
        raise InputError(
            f"`validation` must be a Corpus, a path or a function of vectors, not {type(held_out).__name__}"
        )
    return read_with_options(held_out, corpus.options)


def _mask_unseen_texts(corpus: Corpus, held_out: Corpus) -> np.ndarray:
    provenance = Provenance(corpus.text_hashes, frozenset())
    is_seen = provenance.contains_texts(held_out.words, held_out.ids, held_out.offsets, held_out.text_hashes)
    if is_seen.all():
        log.warning("Every validation text is a training text, so its scores cannot show overfitting")
        return is_seen
    if is_seen.any():
        log.info(
            "Excluded %d of %d validation texts that are also training texts", is_seen.sum(), len(is_seen)
        )
    return ~is_seen


def _sample_texts(corpus: Corpus, is_eligible: np.ndarray) -> Corpus:
    return select_texts(corpus, draw_sample_mask(is_eligible, MAX_SAMPLE_SIZE))


def _get_class_names(corpus: Corpus) -> np.ndarray:
    """Return [texts] class names, "" for neutral or unlabelled texts.

    Ordered labels are reduced to "positive" and "negative", so that two files need not share a scale.
    Unordered labels, such as emotions, keep their names.
    """
    if corpus.labels is None:
        return np.full(len(corpus), "")
    if corpus.labels.ordered:
        return np.array(["", "positive", "negative"])[corpus.labels.signs]
    return np.array([*corpus.labels.classes, ""])[corpus.labels.codes]


def _build_vector_table(vectors: Vectors, corpus: Corpus) -> np.ndarray:
    """Return [corpus words, dim] unit vectors, with zeros for words that are unused or have no vector."""
    table, used_ids = np.zeros((len(corpus.words), vectors.vector_size), np.float32), np.unique(corpus.ids)
    table[used_ids] = vectors.encode([[corpus.words[word_id]] for word_id in used_ids])
    return table


def _compute_mean_vectors(corpus: Corpus, table: np.ndarray) -> np.ndarray:
    token_counts = build_token_matrix(corpus, len(table))
    return token_counts @ table / (token_counts @ table.any(axis=1).astype(np.float32)).clip(min=1)[:, None]


def _compute_cohesion(corpus: Corpus, table: np.ndarray) -> float:
    """Return the mean cosine of word pairs within a text, as a z-score among the cosines of all word pairs.

    The means over pairs are computed from sums of vectors. A word's total weight is the square root of its
    document frequency.
    """
    known_ids = np.flatnonzero(table.any(axis=1))
    unit_vectors, occurrences = (
        l2_normalize(table[known_ids] - table[known_ids].mean(0)),
        build_bag_of_words(corpus, len(table))[:, known_ids],
    )
    word_weights = np.sqrt(occurrences.sum(0))
    weights = occurrences.multiply(1 / word_weights).tocsr()
    within_text_mean = _average_over_pairs(
        np.square(weights @ unit_vectors).sum(), weights.sum(1), weights.power(2).sum()
    )
    overall_mean = _average_over_pairs(
        np.square(word_weights @ unit_vectors).sum(), word_weights.sum(), word_weights @ word_weights
    )
    mean_square = _average_over_pairs(
        np.square(unit_vectors.T * word_weights @ unit_vectors).sum(),
        word_weights.sum(),
        word_weights @ word_weights,
    )
    return float((within_text_mean - overall_mean) / np.sqrt(max(mean_square - overall_mean**2, 1e-12)))


def _average_over_pairs(total: float, weights: np.ndarray, diagonal_weight: float) -> float:
    """Return a weighted mean over pairs of distinct words.

    `total` includes each word paired with itself at a cosine of 1. `diagonal_weight` is those pairs' weight.
    """
    return (total - diagonal_weight) / max(np.square(weights).sum() - diagonal_weight, 1e-12)
