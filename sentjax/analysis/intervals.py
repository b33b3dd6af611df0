"""Rates per 100 words, with 95% intervals that take the text, not the word, as the unit of sampling."""

import math
from typing import NamedTuple

import numpy as np
lazy from scipy.special import betaincinv, ndtri, stdtrit


class Estimate(NamedTuple):
    """A value and its 95% interval. `low` and `high` are NaN if the variance cannot be estimated."""

    value: float
    low: float = math.nan
    high: float = math.nan

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "none"
        interval = "" if math.isnan(self.low) else f" ({self.low:.2f} to {self.high:.2f})"
        return f"{self.value:.2f}{interval}"


def estimate_rate(hit_counts: np.ndarray, word_counts: np.ndarray) -> Estimate:
    """Estimates the hits per 100 words, with a Korn-Graubard interval.

    That is the Clopper-Pearson interval at the effective sample size: the number of independent words that
    would give the variance observed between texts. Its width is nonzero even with no hits.

    Args:
      hit_counts: [texts] the number of matching words.
      word_counts: [texts] the number of words.
    """
    share, variance = _jackknife_ratio(hit_counts, word_counts)
    if len(word_counts) < 2:
        return Estimate(100 * share)
    effective_size = min(word_counts.sum(), share * (1 - share) / variance if variance else math.inf)
    effective_size *= (ndtri(0.975) / _compute_t_quantile(len(word_counts))) ** 2
    successes, failures = share * effective_size, (1 - share) * effective_size
    low = betaincinv(successes, failures + 1, 0.025) if successes else 0
    high = betaincinv(successes + 1, failures, 0.975) if failures else 1
    return Estimate(100 * share, 100 * float(low), 100 * float(high))


def estimate_net_rate(net_counts: np.ndarray, word_counts: np.ndarray, offset: float = 0) -> Estimate:
    """Estimates a signed sum of rates per 100 words, with a Student's t interval.

    Args:
      net_counts: [texts] the signed sum of the counts.
      word_counts: [texts] the number of words.
      offset: a constant added to the rate.
    """
    share, variance = _jackknife_ratio(net_counts, word_counts)
    margin = 100 * _compute_t_quantile(len(word_counts)) * math.sqrt(variance) if variance else math.nan
    value = offset + 100 * share
    return Estimate(value, value - margin, value + margin)


def _jackknife_ratio(counts: np.ndarray, word_counts: np.ndarray) -> tuple[float, float]:
    """Returns `counts.sum() / word_counts.sum()` and its leave-one-text-out jackknife variance."""
    ratio = float(counts.sum() / word_counts.sum())
    if len(word_counts) < 2:
        return ratio, 0
    leave_one_out = (counts.sum() - counts) / (word_counts.sum() - word_counts)
    return ratio, float((len(word_counts) - 1) * leave_one_out.var()) if np.ptp(leave_one_out) else 0


def _compute_t_quantile(text_count: int) -> float:
    return float(stdtrit(text_count - 1, 0.975))
