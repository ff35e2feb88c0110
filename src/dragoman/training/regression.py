"""The two small regressions that a profile and the estimator's outputs need."""

import numpy as np
from numpy.typing import ArrayLike

from dragoman.evaluation.scored import Numbers

_STEPS = 30


def logistic(features: ArrayLike, outcomes: ArrayLike) -> Numbers:
    """Weights for the log-odds of an outcome of 1, by Newton's method."""
    x, y = np.asarray(features, dtype=float), np.asarray(outcomes, dtype=float)
    weights = np.zeros(x.shape[1])
    for _ in range(_STEPS):
        chance = (1 + np.tanh(x @ weights / 2)) / 2
        weights += _newton_step(x, y - chance, chance * (1 - chance), weights, 1.0)
    return weights


def log_linear(
    features: ArrayLike, amounts: ArrayLike, prior: ArrayLike, firmness: float
) -> Numbers:
    """Weights for the logarithm of a mean amount, held towards `prior` where rows are few."""
    x, y = np.asarray(features, dtype=float), np.asarray(amounts, dtype=float)
    start = np.asarray(prior, dtype=float)
    weights = start.copy()
    for _ in range(_STEPS):
        mean = np.exp(x @ weights)
        weights += _newton_step(x, y - mean, mean, weights - start, firmness).clip(-1, 1)
    return weights


def _newton_step(
    x: Numbers, errors: Numbers, slopes: Numbers, strayed: Numbers, firmness: float
) -> Numbers:
    curvature = x.T @ (x * slopes[:, None]) + firmness * np.eye(x.shape[1])
    return np.linalg.solve(curvature, x.T @ errors - firmness * strayed).astype(float)
