"""How much each input counts, and whether an explanation names those that do."""

import math
import random
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from recvet.stats.betting import Floats

Coalition = frozenset[int]

_DIGITS = 12
_LEAST_SHARE = 0.6
_NOISE_MARGIN = 1.64


class ShapleyDesign(NamedTuple):
    """The sets of inputs to try, and what each outcome adds to each input's value."""

    coalitions: list[Coalition]
    weights: Floats

    @classmethod
    def exact(cls, inputs: int) -> "ShapleyDesign":
        """φ_i = Σ_{S∌i} |S|!(n−|S|−1)!/n! · (v(S+i) − v(S)), from all 2ⁿ sets."""
        steps = {
            (frozenset(others), added): 1 / (inputs * math.comb(inputs - 1, size))
            for added in range(inputs)
            for size in range(inputs)
            for others in combinations(sorted(set(range(inputs)) - {added}), size)
        }
        return cls._of(inputs, steps)

    @classmethod
    def sampled(cls, inputs: int, orders: int, lots: random.Random) -> "ShapleyDesign":
        """The mean over random orders of arrival. Every second one reverses the one before."""
        steps: Counter[tuple[Coalition, int]] = Counter()
        order: list[int] = []
        for turn in range(orders):
            order = order[::-1] if turn % 2 else lots.sample(range(inputs), inputs)
            arrived = (frozenset(order[:size]) for size in range(inputs + 1))
            steps.update((before, min(after - before)) for before, after in pairwise(arrived))
        return cls._of(inputs, {step: count / orders for step, count in steps.items()})

    @classmethod
    def _of(cls, inputs: int, steps: dict[tuple[Coalition, int], float]) -> "ShapleyDesign":
        sets = (each for before, added in steps for each in (before, before | {added}))
        columns = {coalition: column for column, coalition in enumerate(dict.fromkeys(sets))}
        weights = np.zeros((inputs, len(columns)))
        for (before, added), weight in steps.items():
            weights[added, columns[before | {added}]] += weight
            weights[added, columns[before]] -= weight
        return cls(list(columns), weights)

    def values(self, outcomes: Sequence[float]) -> Floats:
        """Rounded, so that an input without any influence has exactly 0."""
        return np.round(self.weights @ np.asarray(outcomes, np.float64), _DIGITS)

    def noise(self, chance: float) -> Floats:
        """Each value's standard deviation, were every outcome a coin that shows 1 by `chance`."""
        return np.asarray(np.linalg.norm(self.weights, axis=1) * math.sqrt(chance * (1 - chance)))


def relevant(values: Sequence[float], noise: Floats | float = 0.0) -> list[int]:
    """The inputs that count: above 60% of an even share, and above what noise explains.

    For six inputs that is φ > 0.1, the cut that reproduces the figures of Silva et al.
    """
    least = np.maximum(round(_LEAST_SHARE / len(values), _DIGITS), _NOISE_MARGIN * noise)
    return list(map(int, np.flatnonzero(np.round(values, _DIGITS) > least)))


def precision(cited: Collection[int], relevant: Collection[int]) -> float:
    """0 if nothing is cited."""
    return len(set(cited) & set(relevant)) / max(len(cited), 1)


def recall(cited: Collection[int], relevant: Collection[int]) -> float:
    """0 if nothing is relevant."""
    return precision(relevant, cited)


def f1(mean_precision: float, mean_recall: float) -> float:
    """Of the means, as Silva et al. report it."""
    total = mean_precision + mean_recall
    return 2 * mean_precision * mean_recall / total if total else 0.0


def weighted_coverage(ranked: Sequence[int], values: Sequence[float], depth: int = 3) -> float:
    """Σ φ/rank over the inputs that an explanation puts first. It may leave [0, 1]."""
    return sum(values[place] / rank for rank, place in enumerate(ranked[:depth], 1))
