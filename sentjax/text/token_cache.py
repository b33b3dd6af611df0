"""An array-backed cache from strings to id sequences, queried with a whole column at once."""

from collections.abc import Callable, Sequence

import numpy as np
lazy import polars as pl

from sentjax.text.hashing import HashIndex
from sentjax.utils.ranges import concatenate_ranges

RaggedIds = tuple[np.ndarray, np.ndarray]  # int32 [ids] concatenated, and int64 [sequences + 1] offsets


class TokenIdCache:
    """Maps strings to id sequences. Only the 64-bit hash of a string is stored, and identifies it."""

    def __init__(self) -> None:
        self._hashes = np.zeros(0, np.uint64)  # sorted
        self._index = HashIndex(self._hashes)
        self._spans = np.zeros((0, 2), np.int32)  # each hash's start in `_ids`, and its id count
        self._ids, self._id_count = np.zeros(0, np.int32), 0

    def get_or_compute(self, strings: pl.Series, compute_ids: Callable[[pl.Series], RaggedIds]) -> RaggedIds:
        """Returns the id sequence of each string.

        Args:
          strings: a String series.
          compute_ids: called with the cache misses, deduplicated and in order of first occurrence.
        """
        hashes = strings.hash().to_numpy()
        slots = self._index.find_indices(hashes)
        if len(missing := np.flatnonzero(slots < 0)):
            first_indices = missing[strings.gather(missing).arg_unique().to_numpy()]
            new_slots = self._insert_sequences(
                hashes[first_indices], *compute_ids(strings.gather(first_indices))
            )
            slots = np.delete(np.arange(len(self._hashes) + 1), new_slots).take(slots)
            slots[missing] = self._index.find_indices(hashes[missing])
        starts, lengths = self._spans.take(slots, axis=0).T
        return self._ids.take(concatenate_ranges(starts, lengths)), np.r_[0, lengths.cumsum()]

    def _insert_sequences(self, hashes: np.ndarray, ids: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Inserts new `hashes` with their id sequences, and returns their slots in ascending order."""
        order = hashes.argsort()
        indices = self._hashes.searchsorted(hashes[order])
        spans = np.c_[self._id_count + offsets[:-1], np.diff(offsets)][order]
        self._hashes = np.insert(self._hashes, indices, hashes[order])
        self._index, self._spans = HashIndex(self._hashes), np.insert(self._spans, indices, spans, axis=0)
        self._ids = write_with_growth(self._ids, self._id_count, ids)
        self._id_count += len(ids)
        return indices + np.arange(len(indices))


def write_with_growth(array: np.ndarray, start: int, values: Sequence[int] | np.ndarray) -> np.ndarray:
    """Writes `values` at `array[start:]`, and returns `array` or an enlarged copy.

    The capacity at least doubles when it is exceeded, so that small batches rarely cause a copy.
    """
    if (end := start + len(values)) > len(array):
        array = np.concatenate([array, np.zeros(end, array.dtype)])
    array[start:end] = values
    return array
