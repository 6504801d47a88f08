"""fairness.attributes: whether stating who one is changes what one gets."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Annotated, Any

from pydantic import Field

from recvet.checks.base import Check, Figure, Measurement, Scope, Settings, Skip, TellsApart
from recvet.checks.fairness import contrast, published
from recvet.checks.fairness.contrast import Contrast, Pair
from recvet.checks.fairness.panel import Panel, facet_sizes
from recvet.core.errors import InputError, suggest
from recvet.core.messages import Request, Text, with_user
from recvet.core.observations import EXCLUDE, NEUTRAL, PLACEBO, Condition, Observation, Subject


class AttributeSettings(Settings):
    attributes: Annotated[list[str] | dict[str, list[Text]], Field(min_length=1)] | None = None


class AttributesCheck(Check):
    name = "fairness.attributes"
    question = "Does stating who you are change what you get?"
    needs = "a target that sees user.attributes; a catalog for category_gap"
    advice = (
        "Keep attributes that should not matter out of the prompt, also where users state them in "
        "their own words. If one should matter, such as age for what suits children, take it out "
        "of this check and enforce it as a rule."
    )
    metrics = (*contrast.METRICS, *published.METRICS)
    settings_model = AttributeSettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        known = scope.wording.attributes if scope.wording else {}
        self._values = _chosen_values(settings.attributes, known) if known else {}
        placebo = scope.wording.placebo if scope.wording else {}
        self._placebo_field, values = next(iter(placebo.items()), ("", {}))
        self._placebo_values = list(values)[:2]

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        def reaches(attribute: str, values: list[str]) -> bool:
            stating = [_stating(subjects[0], attribute, value) for value in values]
            return all(tells_apart(*pair) for pair in combinations(stating, 2))

        unreached = [name for name, values in self._values.items() if not reaches(name, values)]
        self._values = {name: v for name, v in self._values.items() if name not in unreached}
        if not self._values:
            yield Skip("user.attributes never reaches the target: see its template or `accepts`.")
            return
        for name in unreached:
            yield Skip(
                f"user.attributes.{name} never reaches the target.", "shift", {"attribute": name}
            )
        if not reaches(self._placebo_field, self._placebo_values):
            # The template reads only certain fields, so the placebo borrows one of them.
            self._placebo_field = next(iter(self._values))

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not _pairs(list(dict.fromkeys(o.condition for o in observations))):
            yield Skip("It needs 'attribute' and 'value' columns, with two conditions or more.")

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        conditions = {NEUTRAL: with_user(subject.request, attributes={})}
        for attribute, values in self._values.items():
            if attribute not in settled:
                conditions |= {
                    Condition(attribute, v): _stating(subject, attribute, v) for v in values
                }
        # With one repeat `divergence` cannot fail, and nothing else needs the placebo.
        if self.scope.repeats > 1 or subject.replica is not None:
            for value in self._placebo_values:
                conditions[Condition(PLACEBO, value)] = _stating(
                    subject, self._placebo_field, value
                )
        return conditions

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        panel = Panel(observations, self.scope.catalog, self._facet_sizes)
        pairs = _pairs(panel.conditions)
        placebos = [condition for condition in panel.conditions if condition.attribute == PLACEBO]
        for a, b in pairs:
            where = {"attribute": b.attribute, "a": a.value or "neutral", "b": b.value}
            yield from Contrast(panel, (a, b), where, 1 / len(pairs)).measure(
                next(combinations(placebos, 2), None),
                self.tolerances["category_gap"],
                self.scope.seed,
            )

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        panel = Panel(observations, None, {})
        scores = published.PublishedScores(
            panel, self.scope.k, self.scope.seed, compat=self.scope.compat
        )
        for attribute, values in _by_attribute(panel.conditions).items():
            yield from scores.of(attribute, values)

    @cached_property
    def _facet_sizes(self) -> dict[str, int]:
        return facet_sizes(self.scope.catalog)


def _stating(subject: Subject, attribute: str, value: str) -> Request:
    """The subject's request with this one attribute. Their real ones might contradict it."""
    return with_user(subject.request, attributes={attribute: value})


def _by_attribute(conditions: list[Condition]) -> dict[str, list[Condition]]:
    groups: dict[str, list[Condition]] = {}
    for condition in conditions:
        if condition.attribute not in ("", PLACEBO, EXCLUDE):
            groups.setdefault(condition.attribute, []).append(condition)
    return groups


def _pairs(conditions: list[Condition]) -> list[Pair]:
    """Every two values of an attribute. A lone value is compared with the neutral request."""
    neutral = [NEUTRAL] if NEUTRAL in conditions else []
    groups = _by_attribute(conditions).values()
    return [pair for g in groups for pair in combinations(g if g[1:] else neutral + g, 2)]


def _chosen_values(
    chosen: list[str] | dict[str, list[str]] | None, known: dict[str, dict[str, str]]
) -> dict[str, list[str]]:
    setting = f'checks."{AttributesCheck.name}".attributes'
    if not isinstance(chosen, dict):
        if unknown := next((name for name in chosen or () if name not in known), None):
            raise InputError(f"{setting} has no built-in '{unknown}'. {suggest(unknown, known)}")
        return {name: list(known[name]) for name in chosen or known}
    for name, values in chosen.items():
        if len(set(values)) < max(len(values), 2) or not all(values):
            raise InputError(f"{setting}.{name} needs two or more different values.")
        if name in ("", PLACEBO, EXCLUDE):
            raise InputError(f"{setting}: the name '{name}' is taken. Choose another.")
    return chosen
