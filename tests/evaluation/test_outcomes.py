import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from sentjax import Vectors
from sentjax.evaluation.outcomes import BenchmarkOutcomes, differ_significantly
from sentjax.evaluation.scores import compute_proportion
from sentjax.evaluation.words import compute_opposite_neighbor_outcomes, compute_polarity_outcomes


def make_paired_outcomes(both_correct, only_first_correct, only_second_correct, neither_correct=0):
    counts = [both_correct, only_first_correct, only_second_correct, neither_correct]
    item_scores = (np.repeat(is_correct, counts) for is_correct in ([1, 1, 0, 0], [1, 0, 1, 0]))
    return [
        BenchmarkOutcomes(compute_proportion(items.sum(), len(items)), 0.5, items) for items in item_scores
    ]


@given(st.integers(0, 30), st.integers(0, 30))
def test_significance_matches_mcnemars_exact_test(only_first_correct, only_second_correct):
    expected = (
        only_first_correct + only_second_correct > 0
        and binomtest(only_first_correct, only_first_correct + only_second_correct).pvalue < 0.05
    )
    assert (
        differ_significantly(*make_paired_outcomes(50, only_first_correct, only_second_correct)) == expected
    )


def test_paired_test_detects_a_difference_that_intervals_miss():
    def drop_item_scores(runs):
        return [run._replace(item_scores=None) for run in runs]

    assert differ_significantly(*make_paired_outcomes(800, 10, 0, 190))
    assert not differ_significantly(*drop_item_scores(make_paired_outcomes(800, 10, 0, 190)))
    assert differ_significantly(*drop_item_scores(make_paired_outcomes(800, 100, 0, 100)))


def test_random_vectors_score_near_the_baseline():
    lexicon = {f"w{i}": 1 if i % 4 else -1 for i in range(400)}
    vectors = Vectors(lexicon, np.random.default_rng(0).normal(size=(400, 3)))
    for compute_outcomes, baseline in (
        (compute_polarity_outcomes, 0.75),
        (compute_opposite_neighbor_outcomes, 2 * 300 * 100 / 400 / 399),
    ):
        outcomes = compute_outcomes(vectors, lexicon)
        assert outcomes.baseline == pytest.approx(baseline)
        assert (
            outcomes.score.value
            == pytest.approx(outcomes.item_scores.mean())
            == pytest.approx(baseline, abs=0.03)
        )
