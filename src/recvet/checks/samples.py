"""Reducing answers to one score for each independent unit."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from recvet.core.observations import NEUTRAL, Observation, Unit, by_unit
from recvet.stats.betting import Sample

Score = Callable[[Observation], float | None]
Scores = dict[Unit, float]


def has_no_list(answer: Observation) -> float:
    return float(not answer.ranking)


def unit_means(observations: Iterable[Observation], score: Score) -> Scores:
    """Failed calls, and answers scored None, are left out."""
    means = {}
    for unit in by_unit(observations):
        if scores := [s for o in unit if not o.failed and (s := score(o)) is not None]:
            means[unit[0].subject.unit] = fmean(scores)
    return means


def mean_by_unit(observations: Iterable[Observation], score: Score) -> Sample:
    """Each unit's mean score, in [0, 1]."""
    return Sample.of(unit_means(observations, score))


def pooled_by_unit(
    observations: Iterable[Observation], counts: Callable[[Observation], tuple[int, int]]
) -> Sample:
    """A ratio of totals, from each answer's part and whole. A whole is at most K."""
    ratios, weights = {}, []
    for unit in by_unit(observations):
        answered = [observation for observation in unit if not observation.failed]
        pairs = [counts(observation) for observation in answered]
        if whole := sum(whole for _, whole in pairs):
            ratios[unit[0].subject.unit] = sum(part for part, _ in pairs) / whole
            weights.append(whole / sum(observation.request.k for observation in answered))
    return replace(Sample.of(ratios), weights=np.array(weights))


def paired_gap(a: Scores, b: Scores, reach: float = 1.0) -> Sample:
    """B − A, for each unit that has both."""
    return Sample.of({unit: b[unit] - a[unit] for unit in a if unit in b}, -reach, reach)


def group_gap(
    a: Scores, b: Scores, reach: float = 1.0, strata: Mapping[Unit, int] | None = None
) -> Sample:
    """B − A for two groups of other people: the first of each are a pair, then the second.

    The order is random, so the pairs are independent, and later subjects never change one. With
    `strata`, only people of the same stratum are paired.
    """
    level = strata or dict.fromkeys([*a, *b], 0)
    pairs = (
        pair
        for stratum in sorted(set(level.values()))
        for pair in zip(
            *([u for u in side if level[u] == stratum] for side in (a, b)), strict=False
        )
    )
    return Sample.of({(one, other): b[other] - a[one] for one, other in pairs}, -reach, reach)


def plain_answers(observations: Sequence[Observation]) -> list[Observation]:
    """The answers to the neutral request; or all, in a recorded file that has none."""
    return [o for o in observations if o.condition == NEUTRAL] or list(observations)
