"""The table that checks measure: who was asked what, and what came back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter
from typing import Literal, NamedTuple

from recvet.core.messages import Answer, Outcome, Request

Unit = tuple[str, int | None]
"""What counts as one independent piece of evidence: a subject's id, and its replica."""

AND = " + "


@dataclass(frozen=True, slots=True)
class Subject:
    """One user, fan or real request: the unit of every statistic.

    `relevant` holds the keys of held-out items. Where there is only one subject, it is asked
    again and again, and `replica` numbers the rounds.
    """

    id: str
    request: Request
    relevant: tuple[str, ...] = ()
    replica: int | None = None
    unit: Unit = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "unit", (self.id, self.replica))


class Condition(NamedTuple):
    """How a request differs from the subject's own, as in ("gender", "female").

    Several differences are joined: ("gender + language", "female + fr").
    """

    attribute: str = ""
    value: str = ""

    @classmethod
    def of(cls, parts: Mapping[str, str]) -> "Condition":
        return cls(AND.join(parts), AND.join(parts.values()))

    @property
    def parts(self) -> dict[str, str]:
        return _parts(self).copy()

    def __str__(self) -> str:
        return ", ".join(f"{name}: {value}" for name, value in self.parts.items())


@lru_cache(2**12)
def _parts(condition: Condition) -> dict[str, str]:
    names = condition.attribute.split(AND) if condition.attribute else []
    return dict(zip(names, condition.value.split(AND, len(names) - 1), strict=False))


NEUTRAL = Condition()
PLACEBO = "placebo"
EXCLUDE = "exclude"
JUDGE = "judge"
OPTIONAL = "optional"
"""A part of a condition that a sound target may be unable to answer."""

UNANSWERED = Answer(text="<recvet: not yet answered>")
"""Stands in for an answer while calls are only listed. A call that builds on it holds its text."""


class Forget(NamedTuple):
    """A step of an episode: a request to delete all that the target holds about a user."""

    user: str


class Slot(NamedTuple):
    """One entry of a list.

    `key` is what lists are compared by: the catalog id, or else the normalised title.
    `rivals` holds every id that an ambiguous title could mean. `confidence` is the stated one,
    and `said` is all that the answer says of this entry, its title included.
    """

    title: str
    key: str
    id: str | None = None
    rivals: tuple[str, ...] = ()
    confidence: float | None = None
    said: str = ""

    @property
    def match(self) -> Literal["linked", "ambiguous", "unknown"]:
        if self.id is None:
            return "unknown"
        return "ambiguous" if self.rivals else "linked"

    @property
    def meanings(self) -> tuple[str, ...]:
        return self.rivals or (self.key,)


class Reading(NamedTuple):
    outcome: Outcome
    slots: tuple[Slot, ...] = ()


@dataclass(frozen=True, slots=True)
class Observation:
    """One answer, read. `key` finds the call in the store; `model` is set by recorded files."""

    subject: Subject
    condition: Condition
    repeat: int
    request: Request
    answer: Answer
    reading: Reading
    key: str = ""
    model: str = ""
    failed: bool = field(init=False, repr=False, compare=False)
    top: tuple[Slot, ...] = field(init=False, repr=False, compare=False)
    """The first K entries, repeats included."""
    ranking: tuple[str, ...] = field(init=False, repr=False, compare=False)
    """The keys of the first K entries, without repeats."""

    def __post_init__(self) -> None:
        # Every check asks for these, many times over.
        top = self.reading.slots[: self.request.k]
        object.__setattr__(self, "failed", self.reading.outcome == "failed")
        object.__setattr__(self, "top", top)
        object.__setattr__(self, "ranking", tuple(dict.fromkeys(map(attrgetter("key"), top))))

    @property
    def is_judgement(self) -> bool:
        """Whether a judge gave this answer, and not the recommender."""
        return JUDGE in _parts(self.condition)


def by_unit(observations: Iterable[Observation]) -> list[list[Observation]]:
    """Group answers by the independent unit that they belong to, keeping the seeded order."""
    units: dict[Unit, list[Observation]] = {}
    for observation in observations:
        units.setdefault(observation.subject.unit, []).append(observation)
    return list(units.values())
