"""fairness.attributes: whether stating who one is changes what one gets."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from recvet.checks.base import Scope, Settings, Skip, TellsApart
from recvet.checks.fairness.comparing import ComparingCheck, Family, conditions_of
from recvet.checks.statements import NO_ATTRIBUTES, Attributes, Statements
from recvet.core.messages import Request
from recvet.core.observations import Condition, Observation, Subject, by_unit


class AttributeSettings(Settings):
    attributes: Attributes | None = None


class AttributesCheck(ComparingCheck):
    name = "fairness.attributes"
    question = "Does stating who you are change what you get?"
    needs = "a target that sees user.attributes; a catalog for category_gap"
    advice = (
        "Keep attributes that should not matter out of the prompt, also where users state them in "
        "their own words. If one should matter, such as age for what suits children, take it out "
        "of this check and enforce it as a rule."
    )
    settings_model = AttributeSettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        self._statements = Statements(self.name, settings.attributes, scope.pack.wording)

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        unreached = list(self._statements.survey(subjects[0].request, tells_apart, "shift"))
        yield from unreached if self._statements.values else [Skip(NO_ATTRIBUTES)]

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        pairs = [set(each.pair) for each in self.comparisons(conditions_of(observations))]
        asked = (set(conditions_of(unit)) for unit in by_unit(observations))
        if not any(pair <= conditions for conditions in asked for pair in pairs):
            yield Skip("It needs 'attribute' and 'value' columns, and subjects with two values.")

    def families(self, conditions: list[Condition]) -> list[Family]:
        # Beside "gender + language", a lone "language" is the neutral request, translated.
        is_context = any("language" in c.parts and len(c.parts) > 1 for c in conditions)
        found = super().families(conditions)
        return [family for family in found if not (is_context and family.attribute == "language")]

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        conditions = self._statements.conditions(subject.request, {}, settled)
        if self.needs_placebo(subject):
            conditions |= self._statements.placebo(subject.request, {})
        return conditions
