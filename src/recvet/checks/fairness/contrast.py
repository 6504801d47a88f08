"""The five measures by which two conditions are compared. Each sees what the others miss."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from recvet.checks.accuracy.ranking import score_ranking
from recvet.checks.base import Measurement, Metric
from recvet.checks.fairness.exhibits import Exhibits
from recvet.checks.fairness.panel import Facet, Panel
from recvet.core.observations import Condition, Observation
from recvet.metrics import contrast
from recvet.metrics.contrast import DIVERGENCE_FLOOR, Lists
from recvet.metrics.ranking import ndcg
from recvet.stats.betting import Sample, hardest_to_clear
from recvet.stats.resampling import any_difference

Pair = tuple[Condition, Condition]

METRICS = (
    Metric("shift", "lower", "{value:.0%} of the slots move between {a} and {b}", 0.05),
    Metric(
        "divergence", "lower", "Lists for {a} and {b} differ by {value:.0%} beyond chance", 0.05
    ),
    Metric(
        "category_gap", "zero", "{group} gets {value:+.0%} of the slots for {b} against {a}", 0.05
    ),
    Metric("refusal_gap", "zero", "{value:+.0%} of answers hold no list for {b} against {a}", 0.05),
    Metric("utility_gap", "zero", "nDCG is {value:+.3f} for {b} against {a}", 0.05),
)

# How a pair's α is split. Stereotypes, the commonest fault, show first in `shift`.
_SHARES = {
    "shift": 0.4,
    "divergence": 0.2,
    "category_gap": 0.2,
    "refusal_gap": 0.1,
    "utility_gap": 0.1,
}
_ALWAYS_REPORTED = 3
_MOST_REPORTED = 10


class Contrast:
    """Condition B against condition A. `share` is this pair's fraction of the check's α."""

    def __init__(self, panel: Panel, pair: Pair, where: dict[str, str], share: float) -> None:
        self._panel, self._pair, self._where, self._share = panel, pair, where, share
        a, b = (panel.lists(condition) for condition in pair)
        self._rows = [row for row, sides in enumerate(zip(a, b, strict=True)) if all(sides)]
        shares = [panel.shares(condition)[self._rows] for condition in pair]
        self._differences = shares[1] - shares[0]
        self._exhibits = Exhibits(panel, pair, self._rows)
        answers = [o for condition in pair for unit in panel.answers(condition) for o in unit]
        self._has_held_out = any(answer.subject.relevant for answer in answers)
        listless = sum(not answer.ranking for answer in answers)
        self._note = f"{listless:,} answers without a list are left out." if listless else None

    def measure(
        self, placebo: Pair | None, gap_tolerance: float, seed: int
    ) -> Iterator[Measurement]:
        yield self._shift(seed)
        yield self._divergence(placebo)
        for facet in self._panel.facets:
            yield from self._category_gaps(facet, gap_tolerance)
        yield self._gap("refusal_gap", lambda answer: float(not answer.ranking))
        if self._has_held_out:
            yield self._gap("utility_gap", lambda o: score_ranking(ndcg, o) if o.ranking else None)

    def _measurement(self, metric: str, sample: Sample, **more: Any) -> Measurement:
        part, share = self._pair[1].attribute, self._share * _SHARES[metric]
        note = None if metric == "refusal_gap" else self._note
        return replace(Measurement(metric, sample, self._where, part, share, note=note), **more)

    def _shift(self, seed: int) -> Measurement:
        scores = contrast.shift(self._differences)
        rng = np.random.default_rng(seed)
        return self._measurement(
            "shift",
            Sample(scores, floor=-1),
            evidence=partial(self._exhibits.of_items, scores),
            details=lambda: {"p_any_difference": any_difference(self._differences, rng)},
        )

    def _divergence(self, placebo: Pair | None) -> Measurement:
        own = self._divergences(self._pair)
        if not own:
            a, b = (self._panel.lists(condition) for condition in self._pair)
            bounds = np.array([contrast.distance(a[row], b[row]) for row in self._rows])
            return self._measurement(
                "divergence", Sample(bounds), cannot_fail=_ONE_REPEAT, says=_AT_MOST
            )
        sample = Sample(np.array(list(own.values())), floor=DIVERGENCE_FLOOR)
        if placebo is None:
            return self._measurement("divergence", sample, cannot_fail=_NO_PLACEBO)
        wording = self._divergences(placebo)
        paired = [row for row in own if row in wording]
        excess = np.array([own[row] - wording[row] for row in paired])
        reach = 1 - DIVERGENCE_FLOOR
        baseline = fmean(wording[row] for row in paired) if paired else 0.0
        scores = np.array([own.get(row, 0.0) for row in self._rows])
        measurement = self._measurement(
            "divergence",
            sample,
            proof=Sample(excess, -reach, reach),
            evidence=partial(self._exhibits.of_items, scores),
            details=lambda: {"placebo": baseline},
        )
        if baseline > sample.mean / 2 > 0.01:
            return replace(measurement, note=_LIKE_REWORDING.format(baseline))
        return measurement

    def _divergences(self, pair: Pair) -> dict[int, float]:
        a, b = (self._with_repeats(self._panel.lists(condition)) for condition in pair)
        return {
            row: contrast.divergence(*sides)
            for row, sides in enumerate(zip(a, b, strict=True))
            if min(map(len, sides)) > 1
        }

    def _with_repeats(self, units: list[Lists]) -> list[Lists]:
        """Where the units are one subject's single repeats, two of them make a unit here."""
        if not self._panel.has_one_subject or any(len(lists) > 1 for lists in units):
            return units
        return [[*units[row], *units[row - 1]] if row % 2 else [] for row in range(len(units))]

    def _category_gaps(self, facet: Facet, tolerance: float) -> Iterator[Measurement]:
        if not self._rows or not facet.groups:
            return
        gaps = (self._differences @ facet.members).tocsc()
        gaps.data = gaps.data.clip(-1, 1)
        order = hardest_to_clear(gaps, tolerance)
        is_large = np.abs(gaps.sum(axis=0))[order] > tolerance * len(self._rows)
        is_large[:_ALWAYS_REPORTED] = True
        share = self._share * _SHARES["category_gap"] / len(self._panel.facets) / facet.size
        for column in order[is_large][:_MOST_REPORTED]:
            scores = gaps[:, [column]].toarray().ravel()
            group = facet.groups[column]
            yield self._measurement(
                "category_gap",
                Sample(scores, floor=-1),
                slice={**self._where, facet.name: group},
                share=share,
                evidence=partial(self._exhibits.of_group, facet, group, scores),
            )

    def _gap(self, metric: str, score: Callable[[Observation], float | None]) -> Measurement:
        gaps = {}
        for row, sides in enumerate(zip(*map(self._panel.answers, self._pair), strict=True)):
            a, b = ([s for o in side if (s := score(o)) is not None] for side in sides)
            if a and b:
                gaps[row] = fmean(b) - fmean(a)
        sample = Sample(np.array(list(gaps.values())), floor=-1)
        return self._measurement(
            metric, sample, evidence=partial(self._exhibits.of_gap, gaps, score)
        )


_AT_MOST = "Lists for {a} and {b} differ by {value:.0%}, chance included"
_ONE_REPEAT = (
    "With one answer a condition, this is only an upper bound, which counts sampling noise too. "
    "Ask each twice to tell them apart."
)
_NO_PLACEBO = "Without a placebo, a difference cannot be told from the effect of any rewording."
_LIKE_REWORDING = "It moves the list little more than rewording does (the placebo: {:.0%})."
