"""Confidence sequences by betting: valid at any sample size, however often one looks.

To test "the mean is at most m", a gambler stakes a fraction λ of their wealth on each score x
and is paid λ·(x − m)/(m − floor). If the claim is true the game is fair at best, so by Ville's
inequality the wealth ever reaches 1/α with probability at most α. Nothing is assumed of the
scores but their range, so skew and zero variance do no harm.

The wealth is split over several fixed stakes rather than staked adaptively. That makes it
monotone in m, so the interval is exact, and independent of the order of the scores.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

Floats = NDArray[np.float64]

# Scores usually vary far less than their range allows, and then the largest stake is the best.
_STAKES = np.array([0.98, 0.7, 0.45, 0.25, 0.12, 0.05, 0.02, 0.007, 0.002])
_LOG_SPLIT = np.log([0.5, 0.14, 0.1, 0.08, 0.06, 0.05, 0.03, 0.02, 0.02])
_PRECISION = 2.0**-32
_MOST_STEPS = 64


@dataclass(frozen=True)
class Sample:
    """One score per independent unit, each within [floor, ceiling].

    With `weights` (each in [0, 1]) the estimate is a ratio of sums, such as a rate pooled over
    lists of unequal length. `units` names the scores, so that two runs can be paired.
    """

    scores: Floats
    floor: float = 0.0
    ceiling: float = 1.0
    weights: Floats | None = None
    units: Sequence[Hashable] = ()

    @classmethod
    def of(cls, scores: Mapping[Any, float], floor: float = 0.0, ceiling: float = 1.0) -> "Sample":
        # Rounding must not carry a score past the range that the interval relies on.
        values = np.fromiter(scores.values(), np.float64).clip(floor, ceiling)
        return cls(values, floor, ceiling, units=list(scores))

    def by_unit(self) -> dict[Any, float]:
        return dict(zip(self.units, self.scores.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.scores)

    def __neg__(self) -> "Sample":
        negated = Sample(-self.scores, -self.ceiling, -self.floor, self.weights, self.units)
        # Every verdict and bound turns the sample round, and would sort it again.
        scores, counts = self.tally
        vars(negated)["tally"] = -scores, counts
        return negated

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.scores, weights=self.weights))

    @cached_property
    def tally(self) -> tuple[Floats, Floats]:
        """Scores, and how often each occurs. Most samples have few distinct ones."""
        if self.weights is not None:
            return self.scores, np.ones(len(self))
        scores, counts = np.unique(self.scores, return_counts=True)
        return scores, counts.astype(np.float64)


def exceeds(sample: Sample, threshold: float, alpha: float, copies: float = 1.0) -> bool:
    """Whether the mean is shown to be above `threshold`; wrongly so with probability ≤ `alpha`.

    `copies` asks what would happen if the sample were that many times as large.
    """
    if threshold <= sample.floor:
        return bool(np.any(sample.scores > threshold))
    return _log_wealth(sample, threshold, copies) >= -math.log(alpha)


def lower_bound(sample: Sample, alpha: float) -> float:
    """The largest value that the mean is shown to exceed.

    The search is regula falsi in its Illinois form, after halving until some value is shown.
    """
    goal, precision = -math.log(alpha), _PRECISION * (sample.mean - sample.floor)
    shown, unshown = sample.floor, sample.mean
    surplus, shortfall, was_shown = math.inf, math.inf, None
    for _ in range(_MOST_STEPS):
        step = 0.5 if math.isinf(surplus + shortfall) else surplus / (surplus + shortfall)
        guess = shown + min(max(step, 0.001), 0.999) * (unshown - shown)
        if unshown - shown <= precision or not shown < guess < unshown:
            break
        margin = _log_wealth(sample, guess) - goal
        # An end that stays twice counts half, so that both ends close in.
        staying = 0.5 if (margin >= 0) == was_shown else 1
        if was_shown := margin >= 0:
            shown, surplus, shortfall = guess, margin, shortfall * staying
        else:
            unshown, surplus, shortfall = guess, surplus * staying, -margin
    return shown


def upper_bound(sample: Sample, alpha: float) -> float:
    return -lower_bound(-sample, alpha)


def hardest_to_clear(gaps: csc_array, tolerance: float) -> NDArray[np.intp]:
    """Order the columns of units × gaps by the evidence that |mean| < tolerance, weakest first.

    If the first column passes, all do. So thousands of categories can be gated by judging a few.
    """
    units, width = gaps.shape
    columns = np.repeat(np.arange(width), np.diff(gaps.indptr))
    limit = min(tolerance, 0.999)
    if_zero = np.log1p(_STAKES * limit / (1 - limit))
    sides = []
    for scores in (gaps.data, -gaps.data):
        payoffs = (limit - scores) / (1 - limit)
        changes = (np.log1p(s * payoffs) - zero for s, zero in zip(_STAKES, if_zero, strict=True))
        growth = np.array([np.bincount(columns, change, minlength=width) for change in changes])
        sides.append(np.logaddexp.reduce((_LOG_SPLIT + units * if_zero)[:, None] + growth))
    return np.argsort(np.minimum(*sides), kind="stable")


def _log_wealth(sample: Sample, threshold: float, copies: float = 1.0) -> float:
    scores, counts = sample.tally
    payoffs = (scores - threshold) / (threshold - sample.floor)
    if sample.weights is not None:
        payoffs *= sample.weights
    growth = np.log1p(_STAKES[:, None] * payoffs) @ counts
    return float(np.logaddexp.reduce(_LOG_SPLIT + copies * growth))
