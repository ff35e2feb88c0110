"""The statistics of people's ratings: ranks, means with intervals, t-tests and kappa."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from dragoman.evaluation.scored import Numbers
from dragoman.evaluation.significance import Difference, Estimate


@dataclass(frozen=True, slots=True)
class TTest(Difference):
    """The second mean less the first, and a two-sided p. NaN where there are too few values."""

    t: float
    degrees_of_freedom: float


def ranks(values: ArrayLike) -> Numbers:
    """Ranks from 0 to 1, where equal values share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranked: Numbers = (np.cumsum(counts) - counts / 2)[places] / len(places)
    return ranked


def mean_interval(values: Sequence[float]) -> Estimate:
    """Student's 95% interval."""
    test = _t_test(_mean(values), _variance_of_mean(values), len(values) - 1)
    return Estimate(test.value, test.low, test.high)


def paired_t_test(first: Sequence[float], second: Sequence[float]) -> TTest:
    gaps = [b - a for a, b in zip(first, second, strict=True)]
    return _t_test(_mean(gaps), _variance_of_mean(gaps), len(gaps) - 1)


def independent_t_test(first: Sequence[float], second: Sequence[float]) -> TTest:
    """Welch's, which does not take the two variances to be equal."""
    a, b = _variance_of_mean(first), _variance_of_mean(second)
    freedom: float = len(first) + len(second) - 2
    if a + b > 0:
        freedom = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1))
    return _t_test(_mean(second) - _mean(first), a + b, freedom)


def cohens_kappa(first: Sequence[float], second: Sequence[float], weighted: bool = False) -> float:
    """Agreement beyond chance, or NaN where all labels are the same.

    With `weighted`, a disagreement counts by the square of its size on the scale.
    """
    labels, places = np.unique(np.array([*first, *second], dtype=float), return_inverse=True)
    if len(labels) < 2:
        return math.nan
    seen = np.zeros((len(labels), len(labels)))
    np.add.at(seen, (places[: len(first)], places[len(first) :]), 1)
    by_chance = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / len(first)
    gaps = np.subtract.outer(labels, labels)
    costs = gaps**2 if weighted else gaps != 0
    return float(1 - (costs * seen).sum() / (costs * by_chance).sum())


def _t_test(value: float, variance: float, freedom: float) -> TTest:
    if math.isnan(variance):
        return TTest(value, *[math.nan] * 5)
    # Values that are all the same leave a variance of rounding errors.
    if (error := math.sqrt(variance)) < 1e-12:
        t = 0.0 if abs(value) < 1e-12 else math.copysign(math.inf, value)
        return TTest(value, value, value, 0.0 if t else 1.0, t, freedom)
    margin = _critical_t(freedom) * error
    t = value / error
    return TTest(value, value - margin, value + margin, _two_tails(t, freedom), t, freedom)


def _two_tails(t: float, freedom: float) -> float:
    from mpmath import betainc

    # The series does not converge where p is hundreds of places below the point.
    if freedom / 2 * math.log1p(t * t / freedom) > 200:
        return 0.0
    return float(betainc(freedom / 2, 0.5, 0, freedom / (freedom + t * t), regularized=True))


@cache
def _critical_t(freedom: float) -> float:
    """Newton's method, which from the normal distribution's value rises straight to it."""
    scale = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    t, step = 1.959, math.inf
    while abs(step) > 1e-7:
        height = math.exp(scale - (freedom + 1) / 2 * math.log1p(t * t / freedom))
        step = (_two_tails(t, freedom) - 0.05) * math.sqrt(freedom * math.pi) / (2 * height)
        t += step
    return t


def _mean(values: Sequence[float]) -> float:
    return float(np.mean(values)) if values else math.nan


def _variance_of_mean(values: Sequence[float]) -> float:
    return float(np.var(values, ddof=1)) / len(values) if len(values) > 1 else math.nan
