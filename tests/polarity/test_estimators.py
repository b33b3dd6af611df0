import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentjax.polarity.estimators import compute_posterior_log_odds, estimate_log_probability


def test_the_exact_estimate_is_the_mean_log_of_the_posterior():
    draws = np.random.default_rng(0).beta(3 + 0.5, 7 + 1.5, 400_000)
    assert estimate_log_probability(3, 10, 0.25, 2.0, "exact") == pytest.approx(
        np.log(draws).mean(), abs=3e-3
    )


def test_estimators_agree_on_frequent_words_and_diverge_on_rare_ones():
    def run_both_estimators(*arguments):
        return [estimate_log_probability(*arguments, estimator) for estimator in ("second_order", "exact")]

    assert run_both_estimators(300, 1000, 0.5, 0.01)[0] == pytest.approx(
        run_both_estimators(300, 1000, 0.5, 0.01)[1], abs=1e-5
    )
    assert run_both_estimators(0, 1, 0.5, 0.01) == pytest.approx([-55, -200], abs=0.5)


@given(st.floats(0.01, 0.99), st.floats(0.01, 100))
def test_unseen_word_has_zero_log_odds_under_any_class_imbalance(prior, strength):
    unseen, positive, negative = compute_posterior_log_odds(
        np.array([0, 1, 0]), np.array([0, 0, 1]), prior, strength
    )
    assert unseen == pytest.approx(0, abs=1e-9)
    assert negative < 0 < positive
