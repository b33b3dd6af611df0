"""Projects vectors to two dimensions with t-SNE."""

import numpy as np
lazy from sklearn.manifold import TSNE

_MIN_POINTS, _PERPLEXITY, _ITERATIONS = 30, 25, 400


def project_to_2d(unit_vectors: np.ndarray, seed: int = 0) -> np.ndarray:
    """Maps [words, D] unit vectors to [words, 2] in [0, 1]. Uses PCA with too few words or dimensions."""
    left_vectors, singular_values, _ = np.linalg.svd(
        unit_vectors - unit_vectors.mean(axis=0), full_matrices=False
    )
    points = np.pad(left_vectors * singular_values, ((0, 0), (0, 1)))[:, :2]
    if len(unit_vectors) >= _MIN_POINTS and singular_values[0] > 1e-3 and unit_vectors.shape[1] > 2:
        perplexity = min(_PERPLEXITY, len(unit_vectors) // 4)
        points = TSNE(perplexity=perplexity, max_iter=_ITERATIONS, random_state=seed).fit_transform(
            unit_vectors
        )
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-6)
