"""The linear probe that evaluates vectors."""

from typing import Any

import numpy as np
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import StandardScaler


def fit_linear_probe(features: np.ndarray, labels: np.ndarray, penalty: float) -> Any:
    """Fit a logistic regression from standardised [N, D] `features` to [N] `labels` with an L2 `penalty`."""
    return make_pipeline(StandardScaler(), LogisticRegression(alpha=penalty, max_iter=1000)).fit(
        features, labels
    )
