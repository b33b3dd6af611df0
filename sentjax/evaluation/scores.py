"""A metric value with its coverage and its 95% confidence interval."""

import math
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.stats import rankdata

from sentjax.evaluation.intervals import Z_95, compute_wilson_interval


@dataclass(frozen=True)
class Score:
    """The result of one benchmark. If too few items can be scored, `value`, `low` and `high` are NaN.

    Attributes:
      value: a proportion from 0 to 1, or a correlation.
      low, high: a 95% confidence interval over the sampling of test items. It excludes seed variance.
      used: the number of items that were scored.
      total: the number of items in the benchmark.
      left_out: the number of items excluded because the vectors were trained on them.
      repeats: the number of items excluded as duplicates of earlier ones.
    """

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    used: int = 0
    total: int = 0
    left_out: int = 0
    repeats: int = 0

    def __str__(self) -> str:
        return f"{self.formatted_value} on {self._formatted_coverage}"

    def _repr_html_(self) -> str:
        left_out = f"; {self.left_out:,} left out as trained on" if self.left_out else ""
        return f"<b>{self.formatted_value}</b> on {self._formatted_coverage}{left_out}"

    @property
    def _formatted_coverage(self) -> str:
        repeats = f"; {self.repeats:,} repeats left out" if self.repeats else ""
        return f"{self.used:,}/{self.total:,}{repeats}"

    @property
    def formatted_value(self) -> str:
        """The value and its interval, multiplied by 100, or "-" if the value is NaN."""
        if math.isnan(self.value):
            return "-"
        return f"{100 * self.value:.1f} ({100 * self.low:.1f} to {100 * self.high:.1f})"

    def with_coverage(self, used: int, total: int, left_out: int = 0, repeats: int = 0) -> Score:
        """Return a copy with these item counts."""
        return replace(self, used=int(used), total=int(total), left_out=int(left_out), repeats=int(repeats))


def compute_proportion(successes: float, trials: int) -> Score:
    """Return `successes / trials` with its Wilson interval, or a NaN score if `trials` is 0."""
    return (
        Score(float(successes) / int(trials), *compute_wilson_interval(successes, trials))
        if trials
        else Score()
    )


def compute_f1(true_positives: int, error_count: int) -> Score:
    """Return F1 = 2j / (1 + j), where the Jaccard index j is a proportion with a Wilson interval.

    Args:
      true_positives: the number of true positives.
      error_count: the number of false positives plus false negatives.
    """
    jaccard = compute_proportion(true_positives, true_positives + error_count)
    value, low, high = (2 * j / (1 + j) for j in (jaccard.value, jaccard.low, jaccard.high))
    return Score(value, low, high)


def compute_spearman(left: np.ndarray, right: np.ndarray) -> Score:
    """Return the rank correlation of two [items] arrays. Its Fisher interval uses Bonett-Wright variance."""
    if len(left) < 4 or not (np.ptp(left) and np.ptp(right)):
        return Score()
    value = float(np.corrcoef(rankdata(left), rankdata(right))[0, 1])
    if abs(value) == 1:
        return Score(value, value, value)
    centre, margin = math.atanh(value), Z_95 * math.sqrt((1 + value**2 / 2) / (len(left) - 3))
    return Score(value, math.tanh(centre - margin), math.tanh(centre + margin))
