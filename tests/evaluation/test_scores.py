import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sentjax.evaluation.scores import Score, compute_f1, compute_proportion, compute_spearman


@given(st.integers(0, 300), st.integers(0, 300))
def test_proportion_interval_matches_scipy_wilson_interval(successes, failures):
    score = compute_proportion(successes, successes + failures)
    if successes + failures:
        expected = stats.binomtest(successes, successes + failures).proportion_ci(method="wilson")
        assert (score.low, score.high) == pytest.approx(expected, abs=1e-6)
        assert 0 <= score.low <= score.value <= score.high <= 1
    else:
        assert math.isnan(score.value)


def test_f1_interval_has_95_percent_coverage():
    samples = np.random.default_rng(0).multinomial(400, [0.3, 0.2, 0.5], 2000)
    scores = [compute_f1(true_positives, error_count) for true_positives, error_count, _ in samples]
    assert compute_f1(30, 20).value == pytest.approx(0.75)
    assert np.mean([score.low <= 0.75 <= score.high for score in scores]) == pytest.approx(0.95, abs=0.015)


def test_spearman_interval_has_95_percent_coverage():
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], (600, 100))
    true_correlation = 6 / math.pi * math.asin(0.3)
    scores = [compute_spearman(*sample.T) for sample in samples]
    assert scores[0].value == pytest.approx(stats.spearmanr(*samples[0].T).statistic)
    assert np.mean([score.low <= true_correlation <= score.high for score in scores]) == pytest.approx(
        0.95, abs=0.025
    )


def test_str_formats_value_interval_and_coverage():
    assert str(Score(0.5, 0.25, 0.75, 10, 2000)) == "50.0 (25.0 to 75.0) on 10/2,000"
    assert str(compute_spearman(np.ones(9), np.arange(9))) == "- on 0/0"
