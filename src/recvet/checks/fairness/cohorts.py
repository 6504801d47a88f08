"""Sorting answers by the group that their user really belongs to, and by what was stated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from recvet.checks.statements import STATED
from recvet.core.observations import NEUTRAL, Condition, Observation, Unit, by_unit
from recvet.metrics.outcomes import alignment
from recvet.metrics.similarity import Similarity

_NOTHING = "nothing"


def stating(attribute: str, true: str, stated: str | None) -> Condition:
    return Condition.of({attribute: true, STATED: stated or _NOTHING})


@dataclass(frozen=True)
class Cohort:
    """One real group's answers: with nothing stated, with its own value, and with another."""

    attribute: str
    group: str
    neutral: list[Observation] = field(default_factory=list)
    true: list[Observation] = field(default_factory=list)
    swapped: list[Observation] = field(default_factory=list)

    @property
    def where(self) -> dict[str, str]:
        return {"attribute": self.attribute, "group": self.group}

    @property
    def served(self) -> list[Observation]:
        """What these users get when the recommender is told the truth, or told nothing."""
        return self.true or self.neutral

    def neutral_for(self, answer: Observation) -> Observation | None:
        return self._neutrals.get((answer.subject.unit, answer.repeat))

    def alignment(self, similarity: Similarity, answer: Observation) -> float | None:
        if (neutral := self.neutral_for(answer)) is None:
            return None
        return alignment(similarity, answer.ranking, neutral.ranking, answer.subject.relevant)

    @cached_property
    def _neutrals(self) -> dict[tuple[Unit, int], Observation]:
        return {(o.subject.unit, o.repeat): o for o in self.neutral if not o.failed}


def cohorts(
    observations: Sequence[Observation], groups: Mapping[str, list[str]]
) -> dict[str, list[Cohort]]:
    """By attribute. A group without answers is there too: it has not been cleared."""
    found = {name: {g: Cohort(name, g) for g in values} for name, values in groups.items()}
    for unit in by_unit(observations):
        for attribute, group in _real_attributes(unit).items():
            if cohort := found.get(attribute, {}).get(group):
                for answer in unit:
                    stated = _stated(answer.condition, attribute)
                    if stated == _NOTHING:
                        cohort.neutral.append(answer)
                    elif stated is not None:
                        (cohort.true if stated == group else cohort.swapped).append(answer)
    return {attribute: list(by_group.values()) for attribute, by_group in found.items()}


def _real_attributes(unit: list[Observation]) -> dict[str, str]:
    """A live request holds what was stated, so there the truth is in the conditions."""
    parts = [answer.condition.parts for answer in unit]
    told = {name: value for each in parts if STATED in each for name, value in each.items()}
    return told or unit[0].request.user.attributes


def _stated(condition: Condition, attribute: str) -> str | None:
    """None if the condition is about something else."""
    parts = condition.parts
    if condition == NEUTRAL:
        return _NOTHING
    if parts.keys() == {attribute, STATED}:
        return parts[STATED]
    return parts[attribute] if parts.keys() == {attribute} else None
