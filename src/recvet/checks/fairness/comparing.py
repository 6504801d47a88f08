"""What the checks share that compare the values of an attribute, subject by subject."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import ClassVar, NamedTuple

from recvet.checks.base import Check, Figure, Measurement, Metric
from recvet.checks.facets import Facets
from recvet.checks.fairness import contrast, published
from recvet.checks.fairness.contrast import Comparison, Contrast, Pair
from recvet.checks.panel import Panel
from recvet.checks.statements import RESERVED, part_name
from recvet.core.observations import NEUTRAL, PLACEBO, Condition, Observation, Subject


class Family(NamedTuple):
    """The values of one attribute, stated in one context, such as a language."""

    attribute: str
    context: dict[str, str]
    values: dict[str, Condition]
    neutral: Condition | None
    placebo: Pair | None

    @property
    def where(self) -> dict[str, str]:
        return {"attribute": self.attribute, **self.context}

    def comparisons(self) -> Iterator[Comparison]:
        """Every two values. A lone value is compared with the neutral request."""
        sides = self.values
        if len(sides) == 1 and self.neutral is not None:
            sides = {"neutral": self.neutral, **sides}
        part = part_name(self.attribute, self.context)
        for a, b in combinations(sides, 2):
            where = {**self.where, "a": a, "b": b}
            yield Comparison((sides[a], sides[b]), where, part, self.placebo)


def families(conditions: Iterable[Condition], context: str | None) -> list[Family]:
    """Those stated under the named kind of context; for None, those stated under none."""
    settings: dict[str | None, dict[str, dict[str, Condition]]] = {}
    for condition in conditions:
        parts = condition.parts
        setting = parts.pop(context, None) if context else None
        if len(parts) <= 1 and (setting is None) == (context is None):
            attribute, value = next(iter(parts.items()), ("", ""))
            settings.setdefault(setting, {}).setdefault(attribute, {})[value] = condition
    return [
        Family(
            attribute,
            {context: setting} if context and setting else {},
            values,
            stated.get("", {}).get(""),
            next(combinations(stated.get(PLACEBO, {}).values(), 2), None),
        )
        for setting, stated in settings.items()
        for attribute, values in stated.items()
        if attribute not in RESERVED
    ]


def conditions_of(observations: Iterable[Observation]) -> list[Condition]:
    return list(dict.fromkeys(observation.condition for observation in observations))


class ComparingCheck(Check):
    metrics: ClassVar[tuple[Metric, ...]] = (*contrast.METRICS, *published.METRICS)
    context: ClassVar[str | None] = None
    contrast: ClassVar[type[Contrast]] = Contrast

    def families(self, conditions: list[Condition]) -> list[Family]:
        return families(conditions, self.context)

    def comparisons(self, conditions: list[Condition]) -> list[Comparison]:
        return [each for family in self.families(conditions) for each in family.comparisons()]

    def needs_placebo(self, subject: Subject) -> bool:
        """With one repeat `divergence` cannot fail, and nothing else uses the placebo."""
        return self.repeats > 1 or subject.replica is not None

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        return self.measure_panel(Panel(observations, self._facets))

    def measure_panel(self, panel: Panel, share: float = 1.0) -> Iterator[Measurement]:
        comparisons = self.comparisons(panel.conditions)
        for comparison in comparisons:
            pair = self.contrast(panel, comparison, share / len(comparisons), self.scope.seed)
            yield from pair.measure(self.tolerances["category_gap"])

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        panel = Panel(observations)
        scores = published.PublishedScores(panel, self.scope)
        for family in self.families(panel.conditions):
            yield from scores.of(family.where, family.values.values(), family.neutral or NEUTRAL)

    @cached_property
    def _facets(self) -> Facets:
        return Facets(self.scope.catalog, self.scope.watched)
