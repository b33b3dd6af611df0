"""Confidence intervals for proportions."""

import math

Z_95 = 1.959964  # the standard normal quantile of a two-sided 95% interval


def compute_wilson_interval(successes: float, trials: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval (low, high) of the proportion `successes / trials`."""
    successes, trials = float(successes), int(trials)
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    margin = Z_95 * math.sqrt(successes * (1 - successes / trials) + Z_95**2 / 4) / (trials + Z_95**2)
    proportion = successes / trials
    return max(0.0, min(proportion, centre - margin)), min(1.0, max(proportion, centre + margin))
