"""Per-item benchmark results, for paired comparisons of two runs."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.special import bdtr

from sentjax.evaluation.scores import Score

SIGNIFICANCE_LEVEL = 0.05


class BenchmarkOutcomes(NamedTuple):
    """The result of one benchmark.

    Attributes:
      score: the aggregate score.
      baseline: the chance-level score, such as the accuracy of always predicting the majority class.
      item_scores: [items] the values whose mean is `score`; None if it is not a mean or they were not kept.
    """

    score: Score
    baseline: float
    item_scores: np.ndarray | None = None


def compute_majority_baseline(is_positive: np.ndarray) -> float:
    """Return the proportion of the majority class in the bool [items] `is_positive`; NaN if it is empty."""
    return float(max(is_positive.mean(), 1 - is_positive.mean())) if len(is_positive) else math.nan


def differ_significantly(first: BenchmarkOutcomes, second: BenchmarkOutcomes) -> bool:
    """Return whether `first` and `second`, scored on the same items, differ at the 5% significance level.

    This is the sign test on the discordant items, which for binary outcomes is McNemar's exact test.
    Without `item_scores` it compares the two confidence intervals, which has less power.
    """
    lower, higher = sorted((first, second), key=lambda outcomes: outcomes.score.value)
    if lower.item_scores is None or higher.item_scores is None:
        margin = math.hypot(lower.score.high - lower.score.value, higher.score.value - higher.score.low)
        return higher.score.value - lower.score.value > margin
    loss_count, discordant_count = (
        np.count_nonzero(higher.item_scores < lower.item_scores),
        np.count_nonzero(higher.item_scores != lower.item_scores),
    )
    return bool(2 * bdtr(loss_count, discordant_count, 0.5) < SIGNIFICANCE_LEVEL)
