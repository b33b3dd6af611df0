"""Distributional features of words, from which their polarity is regressed."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from sentjax.corpus import Corpus
from sentjax.models import SkipGram
from sentjax.polarity.word_polarity import build_vector_features
from sentjax.training import train
from sentjax.utils.threads import map_in_threads

MAX_CONTEXT_WORDS = 3000  # only the most frequent words are contexts, which bounds the feature count
CONTEXT_OFFSETS = (-2, -1, 1, 2)
BLOCK_SIZE = 2**22  # tokens


def build_context_model(corpus: Corpus, min_count: int) -> SkipGram:
    """Return a skip-gram model with a fixed epoch count, so that a subset of `corpus` trains in less time."""
    # The PMI profiles count every occurrence of a frequent word, so the vectors can have few dimensions and
    # strong subsampling. A very small corpus is subsampled less.
    subsample = float(np.clip(30 / len(corpus.ids), 2e-4, 1e-3))
    model = SkipGram(dim=64, min_count=min_count, subsample=subsample)
    return replace(model, epochs=model.compute_default_epochs(corpus))


def compute_context_features(
    model: SkipGram, corpus: Corpus, seed: int, threads: int | None
) -> sparse.csr_array:
    """Return [words, features]: each word's neighbour profile, skip-gram vector, and 1 for an intercept."""
    vectors = train(model, corpus, seed=seed, threads=threads).vectors
    embedding_features = sparse.csr_array(build_vector_features(vectors.vectors))
    return sparse.hstack([compute_neighbour_profiles(corpus, len(vectors)), embedding_features], "csr")


def compute_neighbour_profiles(corpus: Corpus, vocabulary_size: int) -> sparse.csr_array:
    """Return each word's positive PMI with the context words at each of `CONTEXT_OFFSETS`, L2-normalized.

    Skip-gram ignores these offsets, which distinguish "too X" and "X but" from "X too" and "but X".
    """
    pmi_by_offset = map_in_threads(
        lambda offset: _compute_positive_pmi(_count_cooccurrences(corpus, vocabulary_size, offset)),
        CONTEXT_OFFSETS,
    )
    profiles = sparse.hstack(list(pmi_by_offset), "csr")
    profiles.eliminate_zeros()
    profiles.data /= np.sqrt(profiles.power(2).sum(axis=1)).repeat(np.diff(profiles.indptr))
    return profiles


def _count_cooccurrences(corpus: Corpus, vocabulary_size: int, offset: int) -> sparse.coo_array:
    shape = vocabulary_size, min(vocabulary_size, MAX_CONTEXT_WORDS)
    counts = sparse.csr_array(shape, dtype=np.float32)
    for start in range(0, len(corpus.ids), BLOCK_SIZE):
        ids = np.asarray(corpus.ids[start : start + BLOCK_SIZE + abs(offset)])
        text_indices = np.repeat(
            np.arange(len(corpus)), np.diff(corpus.offsets.clip(start, start + len(ids)))
        )
        left, right = slice(-abs(offset)), slice(abs(offset), None)
        word_ids, context_ids = (ids[left], ids[right]) if offset > 0 else (ids[right], ids[left])
        is_counted = (
            (text_indices[left] == text_indices[right]) & (word_ids < shape[0]) & (context_ids < shape[1])
        )
        counts += sparse.csr_array(
            (np.ones(is_counted.sum(), np.float32), (word_ids[is_counted], context_ids[is_counted])), shape
        )
    return counts.tocoo()


def _compute_positive_pmi(counts: sparse.coo_array) -> sparse.csr_array:
    smoothed_context_counts = counts.sum(axis=0) ** 0.75
    ratios = (
        counts.data
        / counts.sum(axis=1)[counts.row]
        / smoothed_context_counts[counts.col]
        * smoothed_context_counts.sum()
    )
    return sparse.csr_array((np.log(ratios).clip(min=0), counts.coords), counts.shape)
