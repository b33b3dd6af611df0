"""Vectorised concatenation of index ranges."""

import numpy as np


def concatenate_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Returns the [lengths.sum()] concatenation of `arange(start, start + length)` over all ranges.

    Args:
      starts: [N] the first index of each range.
      lengths: [N] the non-negative length of each range.
    """
    indices = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    indices += np.arange(len(indices))
    return indices


def expand_ranges(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Enumerates the indices in the ranges `starts[i]:ends[i]`.

    Args:
      starts: [N] the first index of each range.
      ends: [N] the exclusive end of each range. A range with `end <= start` is empty.

    Returns:
      The [M] indices, and the [M] index i of the range that each belongs to.
    """
    lengths = (ends - starts).clip(min=0)
    return concatenate_ranges(starts, lengths), np.arange(len(starts)).repeat(lengths)
