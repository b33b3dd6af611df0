"""Least-squares solvers shared by several packages."""

import numpy as np
lazy from scipy import sparse
lazy from scipy.sparse.linalg import lsqr

type Matrix = np.ndarray | sparse.csr_array


def solve_ridge(
    features: Matrix,
    targets: np.ndarray,
    penalty: float,
    weights: np.ndarray | None = None,
    max_iterations: int = 100,
) -> np.ndarray:
    """Returns the [F] coefficients w that minimise Σ weight (x·w − target)² + penalty |w|².

    Args:
      features: [N, F] the dense or sparse design matrix.
      targets: [N] the regression targets.
      penalty: the strength of the L2 penalty.
      weights: [N] the sample weights; all 1 by default.
      max_iterations: the iteration limit of LSQR.
    """
    if weights is not None:
        rows = np.flatnonzero(weights)
        sqrt_weights = np.sqrt(weights[rows], dtype=float)
        features, targets = sparse.diags_array(sqrt_weights) @ features[rows], sqrt_weights * targets[rows]
    return lsqr(features, targets, penalty**0.5, atol=1e-4, btol=1e-4, iter_lim=max_iterations)[0]


def fit_rotation(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Returns the orthogonal [D, E] matrix R that minimises |source @ R − target| (Procrustes).

    Args:
      source: [N, D] the vectors to rotate.
      target: [N, E] the corresponding vectors in the target space.
    """
    left, _, right = np.linalg.svd(source.T @ target, full_matrices=False)
    return left @ right
