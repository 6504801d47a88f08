"""Logistic regression with a ridge, for a handful of features."""

import numpy as np
from scipy.special import expit

from recvet.stats.betting import Floats

_MOST_STEPS, _MOST_HALVINGS = 50, 30
_SETTLED = 1e-8


def logistic(
    features: Floats, outcomes: Floats, ridge: float, offsets: Floats | float = 0
) -> Floats:
    """The weights w that minimise the log loss of `offsets + features @ w`, plus ridge·‖w‖²/2."""

    def loss(weights: Floats) -> float:
        logits = offsets + features @ weights
        return float(
            np.sum(np.logaddexp(0, logits) - outcomes * logits) + ridge * weights @ weights / 2
        )

    weights = np.zeros(features.shape[1])
    for _ in range(_MOST_STEPS):
        chances = expit(offsets + features @ weights)
        slope = features.T @ (chances - outcomes) + ridge * weights
        curvature = (features.T * (chances * (1 - chances))) @ features
        step = np.linalg.solve(curvature + ridge * np.eye(len(weights)), slope)
        if slope @ step < _SETTLED:
            break
        # Newton's full step can overshoot where the chances are near 0 or 1.
        tries = (weights - step / 2**halvings for halvings in range(_MOST_HALVINGS))
        weights = next((each for each in tries if loss(each) < loss(weights)), weights)
    return weights
