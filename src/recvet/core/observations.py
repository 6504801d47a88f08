"""The table that checks measure: who was asked what, and what came back."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from recvet.core.messages import Answer, Outcome, Request


@dataclass(frozen=True)
class Subject:
    """One user, fan or real request: the unit of every statistic.

    `relevant` holds the keys of held-out items. Where there is only one subject, it is asked
    again and again, and `replica` numbers the rounds.
    """

    id: str
    request: Request
    relevant: tuple[str, ...] = ()
    replica: int | None = None

    @property
    def unit(self) -> tuple[str, int | None]:
        return self.id, self.replica


class Condition(NamedTuple):
    """How a request differs from the subject's own, as in ("gender", "female")."""

    attribute: str = ""
    value: str = ""


NEUTRAL = Condition()
PLACEBO = "placebo"
EXCLUDE = "exclude"


class Slot(NamedTuple):
    """One entry of a list.

    `key` is what lists are compared by: the catalog id, or else the normalised title.
    `rivals` holds every id that an ambiguous title could mean.
    """

    title: str
    key: str
    id: str | None = None
    rivals: tuple[str, ...] = ()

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


@dataclass(frozen=True)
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

    @property
    def failed(self) -> bool:
        return self.reading.outcome == "failed"

    @property
    def top(self) -> tuple[Slot, ...]:
        """The first K entries, repeats included."""
        return self.reading.slots[: self.request.k]

    @cached_property
    def ranking(self) -> tuple[str, ...]:
        """The keys of the first K entries, without repeats."""
        return tuple(dict.fromkeys(slot.key for slot in self.top))


def by_unit(observations: Iterable[Observation]) -> list[list[Observation]]:
    """Group answers by the independent unit that they belong to, keeping the seeded order."""
    units: dict[tuple[str, int | None], list[Observation]] = {}
    for observation in observations:
        units.setdefault(observation.subject.unit, []).append(observation)
    return list(units.values())
