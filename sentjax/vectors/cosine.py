"""L2 normalisation, cosine similarity and top-k selection."""

import numpy as np

_GROUP_COUNT = 512


def l2_normalize(vectors: np.ndarray) -> np.ndarray:
    """Scales `vectors` [..., D] to unit L2 norm along the last axis, as float32. A zero vector stays zero."""
    # Squares of float32 values can overflow or underflow in float32, but not in float64.
    norms = np.sqrt(np.einsum("...i,...i", vectors, vectors, dtype=np.float64))[..., None]
    return np.divide(vectors, norms, out=np.zeros(vectors.shape, np.float32), where=norms > 0)


def compute_cosine(left: np.ndarray, right: np.ndarray) -> float:
    """The cosine of two vectors [D], clipped to [-1, 1]; 0 if either is zero."""
    return min(1.0, max(-1.0, float(l2_normalize(left) @ l2_normalize(right))))


def find_top_indices(scores: np.ndarray, count: int) -> np.ndarray:
    """The indices of the `count` highest `scores` [N], in descending order. The lower index wins a tie."""
    if count > _GROUP_COUNT or len(scores) < _GROUP_COUNT:
        return np.argsort(-scores, kind="stable")[:count]
    # The `count`-th highest group maximum is a lower bound for the top `count` scores, and few others reach
    # it. Two vectorised passes find these candidates several times faster than partitioning `scores`.
    group_maxima = scores[: len(scores) // _GROUP_COUNT * _GROUP_COUNT].reshape(-1, _GROUP_COUNT).max(axis=0)
    group_maxima.partition(-count)
    (candidates,) = (scores >= group_maxima[-count]).nonzero()
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
