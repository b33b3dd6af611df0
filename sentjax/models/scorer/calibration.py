"""Probabilities and cuts, from the outputs for texts that the linear model had not seen."""

from dataclasses import replace

import numpy as np
import scipy  # which loads a module when it is first used, so that a run with no scorer starts sooner

from sentjax.scoring.calibration import Calibrator, LabelClasses

PRIOR_SLOPE, PRIOR_STRENGTH = 1.5, 1.0  # a handful of texts cannot turn the model round
TRUSTS, TRUST_PRIOR = (0.9, 0.7, 0.5), 15  # it takes many short texts to lower the trust in the lexicon


def calibrate(
    classes: LabelClasses, outputs: np.ndarray, leanings: np.ndarray, codes: np.ndarray
) -> Calibrator:
    shares, signs = np.array(classes.priors), np.array(classes.signs)
    inputs, truth = np.c_[outputs, np.ones(len(outputs))], np.eye(len(shares))[codes]
    slopes = PRIOR_SLOPE * (classes.targets.T if classes.has_scalar_output else np.eye(len(shares)))
    prior = np.vstack([slopes, np.log(shares)])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(prior.shape)
        logs = scipy.special.log_softmax(inputs @ (prior + change), axis=1)
        slope = inputs.T @ (np.exp(logs) - truth) + PRIOR_STRENGTH * change
        return PRIOR_STRENGTH / 2 * flat @ flat - np.sum(truth * logs), slope.ravel()

    found = scipy.optimize.minimize(loss, np.zeros(prior.size), method="L-BFGS-B", jac=True)
    fitted = prior + found.x.reshape(prior.shape)
    # Labels that run against the lexicon, or have nothing to do with it, are obeyed.
    sides = [leanings[signs[codes] == sign, 0] for sign in (1, -1)]
    agrees = not all(map(len, sides)) or np.sign(sides[0]).mean() > np.sign(sides[1]).mean()
    decider = Calibrator(classes, fitted[:-1], fitted[-1], 0.0, np.zeros(0))

    def merit(trust: float) -> float:
        probabilities = replace(decider, lexicon_weight=trust).compute_probabilities(outputs, leanings)
        return np.sum(truth * np.log(probabilities)) + TRUST_PRIOR * np.log(trust)

    if agrees:
        decider = replace(decider, lexicon_weight=max(TRUSTS, key=merit))
    if not classes.has_scalar_output or len(shares) == 2:
        return decider
    # Each class is predicted as often as it occurs. With few texts the cuts stay near the midpoints.
    expected = decider.compute_probabilities(outputs, leanings) @ np.arange(len(shares))
    spread = np.r_[expected, np.arange(len(shares))]
    counts = shares * len(expected) + 1
    return replace(decider, thresholds=np.quantile(spread, counts.cumsum()[:-1] / counts.sum()))
