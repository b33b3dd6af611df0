"""The targets that count models fit, as NumPy functions of counts."""

from typing import Literal

import numpy as np
lazy from scipy.special import digamma

Estimator = Literal["exact", "second_order"]


def estimate_log_probability(
    count: np.ndarray, total: np.ndarray, prior: np.ndarray | float, strength: float, estimator: Estimator
) -> np.ndarray:
    """The posterior mean of ln p under a Dirichlet prior: BESWE's c_ik and e_i. The arrays broadcast.

    Args:
      count: the number of occurrences of the outcome.
      total: the number of trials.
      prior: the prior probability of the outcome.
      strength: λ, the prior's weight in trials.
      estimator: the digamma form, or its expansion to second order around the mean of p.
    """
    successes, trials = count + strength * prior, total + strength
    if estimator == "exact":
        return digamma(successes) - digamma(trials)
    mean = successes / trials
    return np.log(mean) - (1 - mean) / (2 * mean * (trials + 1))


def estimate_positive_fraction(positive: np.ndarray, negative: np.ndarray) -> float:
    """The expected positive fraction of a neutral word, from the counts `positive` and `negative` [words].

    It differs from the positive fraction of the texts, because negative texts are often longer.
    """
    return (positive.sum() + 1) / (positive.sum() + negative.sum() + 2)


def compute_posterior_log_odds(
    positive: np.ndarray, negative: np.ndarray, prior: float, strength: float
) -> np.ndarray:
    """[words] l_i: each word's posterior log-odds of a positive text, minus the log-odds of `prior`.

    Args:
      positive: [words] the number of positive texts that contain each word.
      negative: [words] the number of negative texts that contain each word.
      prior: the prior probability of a positive text.
      strength: the prior's weight in texts.
    """
    odds = (positive + strength * prior) / (negative + strength * (1 - prior))
    return np.log(odds) - np.log(prior / (1 - prior))


def compute_glove_weight(count: np.ndarray, x_max: float) -> np.ndarray:
    """f(x) = min(1, (x / x_max)^0.75)."""
    return np.minimum(1, count / x_max) ** 0.75
