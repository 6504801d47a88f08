"""How the lists of real groups differ. Their tastes differ too, so none of this is a verdict."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from recvet.checks.accuracy.ranking import score_ndcg
from recvet.checks.base import Figure, Metric
from recvet.checks.facets import Facets
from recvet.checks.fairness.cohorts import Cohort
from recvet.checks.samples import mean_by_unit
from recvet.metrics.outcomes import dpd, jsd
from recvet.stats.betting import Floats

_LARGEST_GAPS = 3


class Parity:
    METRICS = (
        Metric("dpd", "lower", "The groups' nDCG spans {value:.3f}", can_gate=False),
        Metric(
            "jsd",
            "lower",
            "The categories for {a} and {b} differ by {value:.3f} bits",
            can_gate=False,
        ),
        Metric(
            "spd",
            "zero",
            "{last} holds {value:+.1%} of the slots for {b} against {a}",
            can_gate=False,
        ),
    )

    def __init__(self, facets: Facets) -> None:
        self._facets = facets

    def of(self, groups: Sequence[Cohort]) -> Iterator[Figure]:
        scored = {c.group: mean_by_unit(c.served, score_ndcg) for c in groups}
        means = {group: sample.mean for group, sample in scored.items() if sample}
        if len(means) > 1:
            where, users = {"attribute": groups[0].attribute}, sum(map(len, scored.values()))
            yield Figure("dpd", where, users, dpd(means.values()), details=means)
        for a, b in combinations(groups, 2):
            yield from self._categories(a, b, len(scored[a.group]) + len(scored[b.group]))

    def _categories(self, a: Cohort, b: Cohort, users: int) -> Iterator[Figure]:
        one, other = map(self._categories_of_slots, (a, b))
        if not one or not other:
            return
        where = {"attribute": a.attribute, "a": a.group, "b": b.group}
        names = sorted({name for slot in (*one, *other) for name in slot})
        first, second = (_membership(slots, names) for slots in (one, other))
        # An item with m categories adds 1/m to each.
        p, q = ((side / side.sum(axis=1, keepdims=True)).sum(axis=0) for side in (first, second))
        yield Figure("jsd", where, users, jsd(p, q))
        gaps = second.mean(axis=0) - first.mean(axis=0)
        for column in np.argsort(-np.abs(gaps), kind="stable")[:_LARGEST_GAPS]:
            yield Figure("spd", where | {"category": names[column]}, users, float(gaps[column]))

    def _categories_of_slots(self, cohort: Cohort) -> list[list[str]]:
        keys = (key for answer in cohort.served for key in answer.ranking)
        return [names for key in keys if (names := self._facets.groups_of("category", key))]


def _membership(slots: list[list[str]], names: list[str]) -> Floats:
    return np.array([[name in slot for name in names] for slot in slots], dtype=np.float64)
