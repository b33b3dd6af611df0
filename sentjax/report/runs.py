"""Loads the runs of a plot or a report, and selects the words to display."""

import os
from collections.abc import Iterable, Mapping

import numpy as np

from sentjax.lexicon import Lexicon
from sentjax.polarity.counts import ClassCounts
from sentjax.polarity.seeds import match_seeds
from sentjax.polarity.word_polarity import (
    HALF_RELIABILITY_COUNT,
    WordStatistics,
    build_vector_features,
    make_polarity_estimator,
)
from sentjax.utils.errors import InputError
from sentjax.utils.paths import PathLike
from sentjax.vectors import Vectors, as_vectors
from sentjax.vectors.display import select_polar_rows

Run = Vectors | PathLike
Runs = Run | Iterable[Run] | Mapping[str, Run]

_MIN_SEEDS_PER_SIGN = 5


def load_named_runs(runs: Runs) -> dict[str, Vectors]:
    """Returns `Vectors` keyed by the given name, else by path or model name. Accepts results of `train`."""
    if isinstance(runs, Mapping):
        named_vectors = {str(name): as_vectors(run) for name, run in runs.items()}
    else:
        named_vectors = {}
        for run in [runs] if isinstance(runs, Vectors | str) or not isinstance(runs, Iterable) else runs:
            vectors = as_vectors(run)
            name = (
                os.fspath(run) if isinstance(run, str | os.PathLike) else vectors.metadata.get("model", "run")
            )
            named_vectors[f"{name} ({len(named_vectors) + 1})" if name in named_vectors else name] = vectors
    if not named_vectors:
        raise InputError("`runs` must contain at least one set of vectors")
    return named_vectors


def get_observed_rows(vectors: Vectors) -> np.ndarray:
    """Returns the rows of words that occur in the training texts. An encoder may add words with count 0."""
    has_counts = vectors.counts is not None and vectors.counts.any()
    return np.flatnonzero(np.asarray(vectors.counts)) if has_counts else np.arange(len(vectors))


def find_most_polar_rows(vectors: Vectors, count: int) -> list[np.ndarray]:
    """Returns the `count` most positive and most negative observed rows, or [] without polarities."""
    if vectors.polarities is None:
        return []
    rows = get_observed_rows(vectors)
    return [rows[indices] for indices in select_polar_rows(vectors.polarities[rows], count)]


def estimate_lexicon_polarities(vectors: Vectors, lexicon: Mapping[str, float]) -> np.ndarray | None:
    """Estimates [words] polarities from `lexicon`, or returns None if too few of its words have vectors."""
    max_magnitude = max(1, *map(abs, lexicon.values()))
    seeds = match_seeds(
        Lexicon({word: score / max_magnitude for word, score in lexicon.items()}), vectors.words
    )
    if min(np.sum(seeds.scores > 0), np.sum(seeds.scores < 0)) < _MIN_SEEDS_PER_SIGN:
        return None
    counts = np.full(len(vectors), HALF_RELIABILITY_COUNT) if vectors.counts is None else vectors.counts
    evidence = WordStatistics(
        build_vector_features(vectors.vectors), counts, ClassCounts.create_zeros(len(vectors))
    )
    return make_polarity_estimator(vectors.words, seeds)(evidence)
