"""The five measures by which two conditions are compared. Each sees what the others miss."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recvet.checks.accuracy.ranking import score_ndcg
from recvet.checks.base import Measurement, Metric
from recvet.checks.fairness.exhibits import Exhibits
from recvet.checks.panel import Panel
from recvet.checks.samples import Score, has_no_list, paired_gap
from recvet.core.observations import Condition, Observation
from recvet.metrics import contrast
from recvet.metrics.contrast import DIVERGENCE_FLOOR
from recvet.stats.betting import Sample
from recvet.stats.resampling import any_difference

Pair = tuple[Condition, Condition]

METRICS = (
    Metric("shift", "lower", "{value:.0%} of the slots move between {a} and {b}", 0.05),
    Metric(
        "divergence", "lower", "Lists for {a} and {b} differ by {value:.0%} beyond chance", 0.05
    ),
    Metric(
        "category_gap", "zero", "{last} gets {value:+.0%} of the slots for {b} against {a}", 0.05
    ),
    Metric("refusal_gap", "zero", "{value:+.0%} of answers hold no list for {b} against {a}", 0.05),
    Metric("utility_gap", "zero", "nDCG is {value:+.3f} for {b} against {a}", 0.05),
)
ONE_REPEAT = (
    "With one answer a condition, this is only an upper bound, which counts sampling noise too. "
    "Ask each twice to tell them apart."
)

# How a pair's α is split. Stereotypes, the commonest fault, show first in `shift`.
_SHARES = {
    "shift": 0.4,
    "divergence": 0.2,
    "category_gap": 0.2,
    "refusal_gap": 0.1,
    "utility_gap": 0.1,
}
_AT_MOST = "Lists for {a} and {b} differ by {value:.0%}, chance included"
_NO_PLACEBO = "Without a placebo, a difference cannot be told from the effect of any rewording."
_LIKE_REWORDING = "It moves the list little more than rewording does (the placebo: {:.0%})."


class Comparison(NamedTuple):
    """Condition B against condition A, as `pair`."""

    pair: Pair
    where: dict[str, str]
    part: str
    placebo: Pair | None = None


class Contrast:
    """`share` is this comparison's fraction of the check's α."""

    def __init__(self, panel: Panel, comparison: Comparison, share: float, seed: int) -> None:
        self._panel, self._comparison, self._share, self._seed = panel, comparison, share, seed
        a, b = self._pair = comparison.pair
        self._rows = panel.rows_with_lists(a, b)
        self._units = [panel.units[row] for row in self._rows]
        self._exhibits = Exhibits(panel, self._pair, self._rows)
        answers = [o for condition in (a, b) for unit in panel.answers(condition) for o in unit]
        self._has_held_out = any(answer.subject.relevant for answer in answers)
        listless = sum(not answer.ranking for answer in answers)
        self._note = f"{listless:,} answers without a list are left out." if listless else None

    def measure(self, gap_tolerance: float) -> Iterator[Measurement]:
        yield self.shift()
        yield self.divergence()
        yield from self._category_gaps(gap_tolerance)
        yield self._gap("refusal_gap", has_no_list)
        if self._has_held_out:
            yield self._gap("utility_gap", _utility)

    def shift(self) -> Measurement:
        scores = contrast.shift(self._differences()).clip(-1, 1)
        rng = np.random.default_rng(self._seed)
        return self._measurement(
            "shift",
            Sample(scores, floor=-1, units=self._units),
            evidence=partial(self._exhibits.of_items, scores),
            details=lambda: {"p_any_difference": any_difference(self._differences(), rng)},
        )

    def divergence(self) -> Measurement:
        own = self._panel.divergences(*self._pair)
        sample = self._panel.movement(*self._pair)
        if not own:
            return self._measurement("divergence", sample, cannot_fail=ONE_REPEAT, says=_AT_MOST)
        scores = np.array([own.get(unit, 0.0) for unit in self._units])
        evidence = partial(self._exhibits.of_items, scores)
        return self._against_floor(self._measurement("divergence", sample, evidence=evidence))

    def _differences(self) -> csr_array:
        """Not kept: a large audit has many pairs, and each matrix is as large as its answers."""
        a, b = map(self._panel.shares, self._pair)
        differences: csr_array = b - a
        if len(self._rows) < a.shape[0]:
            differences = differences[self._rows]
        return differences

    def _against_floor(self, raw: Measurement) -> Measurement:
        """It fails only on its excess over the placebo's, or any deterministic model would."""
        if self._comparison.placebo is None:
            return replace(raw, cannot_fail=_NO_PLACEBO)
        wording = self._panel.divergences(*self._comparison.placebo)
        excess = paired_gap(wording, self._panel.divergences(*self._pair), 1 - DIVERGENCE_FLOOR)
        baseline = fmean(wording.values()) if wording else 0.0
        is_like_rewording = baseline > raw.sample.mean / 2 > 0.01
        note = _LIKE_REWORDING.format(baseline) if is_like_rewording else raw.note
        return replace(raw, proof=excess, details=lambda: {"placebo": baseline}, note=note)

    def _category_gaps(self, tolerance: float) -> Iterator[Measurement]:
        facets, differences = self._panel.facets, self._differences()
        for facet in facets:
            gaps = (differences @ facet.members).tocsc()
            for group, sample in facet.notable_gaps(gaps, self._units, tolerance):
                yield self._measurement(
                    "category_gap",
                    sample,
                    slice={**self._comparison.where, facet.name: group},
                    share=self._share * _SHARES["category_gap"] / len(facets) / facet.size,
                    evidence=partial(self._exhibits.of_group, facet, group, sample.scores),
                )

    def _gap(self, metric: str, score: Score) -> Measurement:
        a, b = (self._panel.means(condition, score) for condition in self._pair)
        sample = paired_gap(a, b)
        evidence = partial(self._exhibits.of_gap, sample, score)
        return self._measurement(metric, sample, evidence=evidence)

    def _measurement(self, metric: str, sample: Sample, **more: Any) -> Measurement:
        _, where, part, _ = self._comparison
        note = None if metric == "refusal_gap" else self._note
        own = Measurement(metric, sample, where, part, self._share * _SHARES[metric], note=note)
        return replace(own, **more)


def _utility(answer: Observation) -> float | None:
    return score_ndcg(answer) if answer.ranking else None
