import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sentjax.analysis.intervals import estimate_net_rate, estimate_rate


@pytest.mark.parametrize("text_count", [10, 100])
def test_intervals_have_nominal_coverage_on_clustered_words_unlike_binomial(text_count):
    rng, is_covered = np.random.default_rng(0), []
    for _ in range(600):
        words = rng.integers(50, 800, text_count)
        hits = rng.binomial(words, rng.beta(2, 38, text_count))  # per-text rates with mean 5%
        value, low, high = estimate_rate(hits, words)
        _, net_low, net_high = estimate_net_rate(hits, words)
        binomial_margin = 1.96 * math.sqrt(value * (100 - value) / words.sum())
        is_covered.append([low <= 5 <= high, net_low <= 5 <= net_high, abs(value - 5) <= binomial_margin])
    *coverages, binomial_coverage = np.mean(is_covered, axis=0)
    assert all(0.9 < coverage < 0.98 for coverage in coverages)
    assert binomial_coverage < 0.5


def test_equal_length_texts_give_the_student_t_interval():
    net = np.array([3, -1, 4, 0, 9])
    expected = stats.ttest_1samp(30 + net, 0).confidence_interval()
    assert estimate_net_rate(net, np.full(5, 100), 30) == pytest.approx((33, *expected))


def test_one_word_texts_give_the_clopper_pearson_interval():
    expected = stats.binomtest(30, 3000).proportion_ci()
    estimate = estimate_rate(1 * (np.arange(3000) < 30), np.ones(3000))
    assert estimate == pytest.approx((1, 100 * expected.low, 100 * expected.high), rel=1e-3)


def test_zero_hits_give_a_nonzero_width_and_one_text_gives_no_interval():
    assert str(estimate_rate(np.zeros(1000), np.ones(1000))) == "0.00 (0.00 to 0.37)"
    assert str(estimate_net_rate(np.zeros(9), np.ones(9))) == "0.00"
    assert str(estimate_rate(np.array([1]), np.array([4]))) == "25.00"


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)).filter(any), min_size=2))
def test_rate_is_within_its_interval(texts):
    hits, misses = np.array(texts).T
    value, low, high = estimate_rate(hits, hits + misses)
    assert 0 <= low <= value <= high <= 100
    assert low < high
