"""The decision threshold on a text's mean polarity. With imbalanced labels it is not 0."""

import numpy as np

from sentjax.corpus import Corpus
from sentjax.corpus.selection import sample_polar_texts
from sentjax.vectors import Vectors

_MAX_TEXTS = 10_000


def fit_threshold(vectors: Vectors, corpus: Corpus) -> float | None:
    """The threshold with the highest accuracy; None without polarities or without both classes.

    Args:
      vectors: provide the word polarities.
      corpus: the labelled texts, of which at most _MAX_TEXTS are sampled.
    """
    if vectors.polarities is None or corpus.labels is None:
        return None
    texts, signs = sample_polar_texts(corpus, _MAX_TEXTS)
    get_row = vectors.key_to_index.get
    rows = np.array([get_row(word, -1) for word in corpus.words])[texts.ids]
    text_indices = np.arange(len(texts)).repeat(np.diff(texts.offsets))[rows >= 0]
    sums, counts = np.bincount(text_indices, vectors.polarities[rows[rows >= 0]]), np.bincount(text_indices)
    (nonempty_texts,) = counts.nonzero()
    return find_best_threshold(sums[nonempty_texts] / counts[nonempty_texts], signs[nonempty_texts])


def find_best_threshold(scores: np.ndarray, signs: np.ndarray) -> float | None:
    """The midpoint between two adjacent `scores` [N] that best separates `signs` [N] of -1 and +1."""
    values, inverse = np.unique(scores, return_inverse=True)
    if len(values) < 2 or len(np.unique(signs)) < 2:
        return None
    losses = np.bincount(inverse, signs).cumsum()[:-1]  # the error count at each threshold, up to a constant
    (best_indices,) = (losses == losses.min()).nonzero()
    return float(values[best_indices[len(best_indices) // 2] :][:2].mean())
