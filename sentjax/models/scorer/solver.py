"""The linear model of texts that both the scorer and a lexicon's weights are fitted as."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from sentjax.polarity.counts import ClassCounts

PRIOR_TEXTS = 2
SLACK = 5  # a text is taken to be so many words longer, so that no word of a short one decides alone
ROUGH, FINE = 0.15, 0.05  # tolerances; a closer solution predicts no better


class SparseModel:
    """Features that move by a weight of their own and by one for each of their parts.

    A rare one whose texts lean one way moves most readily, after "Baselines and Bigrams" by Wang and Manning.
    A text's sum is divided by the root of `slack` and of its features' `sizes`.

    Args:
      matrix, parts: [texts, features] and [features, parts].
      targets: [texts, outputs], and 0 for a text that is left out.
      lengths: [texts] in words.
    """

    def __init__(
        self,
        matrix: sparse.csr_array,
        parts: sparse.csr_array,
        targets: np.ndarray,
        lengths: np.ndarray,
        readiness: np.ndarray | float,
        part_readiness: float,
    ) -> None:
        self.matrix, self.parts, is_used = matrix, parts, targets.any(axis=1)
        uses = matrix if matrix.data.min(initial=0) >= 0 else matrix.maximum(0)  # but for negated ones
        sides = uses.T @ np.c_[targets.clip(min=0), -targets.clip(max=0)]
        self.sizes = _sizes(sides, int(is_used.sum())) * readiness**2
        self.part_sizes = (
            _sizes((parts > 0).astype(np.float32).T @ sides, int(is_used.sum())) * part_readiness**2
        )
        totals = uses @ self.sizes
        self.slack = SLACK * totals[is_used].sum() / max(1, lengths[is_used].sum()) + 1e-6
        self.shrink = ((totals + self.slack) ** -0.5).astype(np.float32)

    def weights(self, duals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the features, with what their parts add, and of the parts."""
        pull = self.matrix.T @ (self.shrink * duals)
        of_parts = self.part_sizes * (self.parts.T @ pull)
        return self.sizes * pull + self.parts @ of_parts, of_parts

    def kernel(self, duals: np.ndarray) -> np.ndarray:
        return self.shrink * (self.matrix @ self.weights(duals)[0])


def _sizes(sides: np.ndarray, texts: int) -> np.ndarray:
    """`sides` is [features, 2 x outputs]: the texts above 0 in each output, and then those below."""
    above, below = np.split(sides.T, 2)
    odds = np.max(
        [abs(ClassCounts(*pair).compute_log_odds(PRIOR_TEXTS)) for pair in zip(above, below, strict=True)],
        axis=0,
    )
    rarity = 1 + np.log(max(1, texts) / (1 + sides.sum(axis=1) / len(above))).clip(min=0)
    return (odds * np.sqrt(odds) * rarity).astype(np.float32)


def balanced(codes: np.ndarray) -> np.ndarray:
    """[texts]: an importance by which all classes count alike; 0 for the code -1, and else 1 on average."""
    counts = np.bincount(codes + 1)
    importance = (codes >= 0) / counts[codes + 1]
    return (importance / importance[codes >= 0].mean()).astype(np.float32)


class Solution(NamedTuple):
    """For each text, its dual coefficient and its output."""

    duals: np.ndarray
    outputs: np.ndarray


def solve(
    kernel: Callable[[np.ndarray], np.ndarray],
    dense: np.ndarray,
    targets: np.ndarray,
    start: np.ndarray,
    importance: np.ndarray,
    penalty: float,
    guess: Solution | None = None,
) -> Solution:
    """A ridge regression that moves the texts' outputs from `start` toward their `targets`.

    A text that a first solution puts beyond its target of 1 or -1 is left out, as under a squared hinge.

    Args:
      kernel: multiplies by the inner products of the texts' sparse features, which are too many to form.
      dense: [texts, a few] more features.
      importance: [texts]; 0 leaves a text out.
      guess: the first solution, such as one from fewer of the texts.
    """

    def shift(duals: np.ndarray) -> np.ndarray:
        return kernel(duals) + dense @ (duals @ dense)

    def regress(roots: np.ndarray, duals: np.ndarray, tolerance: float) -> Solution:
        system = _operator(lambda x: roots * shift(roots * x) + penalty * x, len(roots))
        # Every text has the dense features, which would slow the solver if they were not inverted exactly.
        rows = roots[:, None] * dense
        small = np.linalg.inv((rows.T @ rows).astype(float) + (penalty + 1) * np.eye(rows.shape[1]))
        inverse = _operator(lambda x: x - rows @ (small @ (x @ rows)).astype(np.float32), len(roots))
        first = np.divide(duals, roots, out=np.zeros_like(roots), where=roots > 0)
        duals = (
            roots * cg(system, roots * (targets - start), first, rtol=tolerance, maxiter=100, M=inverse)[0]
        )
        return Solution(duals, start + shift(duals))

    roots = np.sqrt(importance)
    guess = guess or regress(roots, np.zeros_like(roots), ROUGH)
    is_beyond = (abs(targets) == 1) & (targets * guess.outputs > 1)
    return regress(roots * ~is_beyond, guess.duals, FINE)


def _operator(times: Callable[[np.ndarray], np.ndarray], size: int) -> LinearOperator:
    return LinearOperator((size, size), times, dtype=np.float32)
