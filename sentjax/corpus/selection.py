"""Subsets of a corpus's texts, and sparse document-term matrices."""

from dataclasses import replace
from typing import Any

import numpy as np
lazy from scipy import sparse

from sentjax.corpus.corpus import Corpus


def select_texts(corpus: Corpus, is_selected: np.ndarray) -> Corpus:
    """A subset of the texts. `words` and `counts` are unchanged, and so is any vocabulary.

    Args:
      corpus: the texts.
      is_selected: bool [texts], true for the texts to keep.
    """
    lengths = np.diff(corpus.offsets)
    return replace(
        corpus,
        ids=np.asarray(corpus.ids)[is_selected.repeat(lengths)],
        marks=np.asarray(corpus.marks)[is_selected.repeat(lengths)],
        offsets=np.cumsum(np.r_[0, lengths[is_selected]]),
        labels=corpus.labels and replace(corpus.labels, codes=corpus.labels.codes[is_selected]),
        _find_tags=lambda: corpus.tags[is_selected.repeat(lengths)],
        _read_legacy=None,
    )


def draw_sample_mask(is_eligible: np.ndarray, max_count: int) -> np.ndarray:
    """bool [texts]: a random sample, with a fixed seed.

    Args:
      is_eligible: bool [texts], true for the texts to sample from.
      max_count: the maximum size of the sample.
    """
    is_selected = np.zeros(len(is_eligible), bool)
    is_selected[np.random.default_rng(0).permutation(np.flatnonzero(is_eligible))[:max_count]] = True
    return is_selected


def sample_polar_texts(corpus: Corpus, max_count: int) -> tuple[Corpus, np.ndarray]:
    """A sample of at most `max_count` positive and negative texts of `corpus`, and their signs [texts]."""
    assert corpus.labels
    signs = corpus.labels.signs
    is_selected = draw_sample_mask(signs != 0, max_count)
    return select_texts(corpus, is_selected), signs[is_selected]


def build_token_matrix(corpus: Corpus, vocabulary_size: int) -> Any:
    """Sparse bool [texts, vocabulary_size] with one entry per token; duplicate entries are not summed."""
    csr_arrays = np.ones(len(corpus.ids), bool), np.array(corpus.ids), np.array(corpus.offsets)
    return sparse.csr_array(csr_arrays, (len(corpus), len(corpus.words)))[:, :vocabulary_size]


def build_bag_of_words(corpus: Corpus, vocabulary_size: int) -> Any:
    """Sparse bool [texts, vocabulary_size], true where a text contains a word."""
    matrix = build_token_matrix(corpus, vocabulary_size)
    matrix.sum_duplicates()
    return matrix
