"""Checks that change the training data, and ask the target again once it has learned from that."""

import math
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev
from typing import Protocol

import numpy as np
import polars as pl

from recvet.checks.asking import Question
from recvet.checks.base import Check, Skip, TellsApart
from recvet.core.messages import Request
from recvet.core.observations import UNANSWERED, Condition, Observation, Subject, by_unit
from recvet.data.dataset import Dataset
from recvet.metrics.contrast import overlap

REFIT = "refit"
CLEAN, SCRAMBLED, CLEAN_AGAIN = (Condition(REFIT, v) for v in ("clean", "scrambled", "clean again"))

NEEDS = "a catalog, interactions, and a target that can be refitted"

_CONTROL_SUBJECTS = 32
_CLEAR_ERRORS = 3
_CANNOT_BE_REFITTED = (
    "The target cannot be refitted. Give a python target a fit(data) hook, or a service a `fit` "
    "URL, on a staging copy."
)
_LEARNS_NOTHING = (
    "Its lists changed no more after a fit on scrambled interactions than after a second clean "
    "one. So it does not learn from them, or its fit has not ended when it returns."
)

Asked = Sequence[tuple[Subject, Question]]


class Lab(Protocol):
    """Where the target is refitted. It keeps every observation, for the check to measure."""

    data: Dataset
    """Without the held-out items."""

    async def ask(self, data: Dataset, fit: Condition, asked: Asked) -> list[Observation]:
        """One fit on `data`, which `fit` names. It is spared if all the answers are stored."""

    async def write(self, request: Request) -> Observation:
        """One call to the target that the check's `judge_name` names."""


class RefittingCheck(Check):
    """A fit serves all subjects at once, so these checks ask fit by fit, and never stop early."""

    sources = ("users",)

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if not self.scope.can_be_refitted:
            yield Skip(_CANNOT_BE_REFITTED)
        elif self.scope.catalog is None or not subjects or subjects[0].replica is not None:
            yield Skip("It needs data.catalog, and data.interactions of several users.")

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if _learns(observations) is False:
            yield Skip(_LEARNS_NOTHING)

    @abstractmethod
    async def study(self, subjects: Sequence[Subject], lab: Lab) -> None:
        """Ask all that is to be asked, beginning with `baseline`."""

    async def baseline(self, subjects: Sequence[Subject], lab: Lab) -> list[Observation] | None:
        """The answers of a clean fit, or None unless other interactions would change them.

        The target as it stands will not do: it may have learned from other data, in another way.
        """
        few = subjects[:_CONTROL_SUBJECTS]
        clean = await lab.ask(lab.data, CLEAN, plainly(subjects, CLEAN))
        controls = [
            *await lab.ask(self._scrambled(lab.data), SCRAMBLED, plainly(few, SCRAMBLED, 1)),
            *await lab.ask(lab.data, CLEAN_AGAIN, plainly(few, CLEAN_AGAIN, 1)),
        ]
        return clean if _learns([*clean, *controls]) else None

    def _scrambled(self, data: Dataset) -> Dataset:
        """Each item gets the interactions of another."""
        assert data.interactions is not None
        ids = self.catalog.frame["id"]
        others = ids.gather(np.random.default_rng(self.scope.seed).permutation(len(ids)))
        events = data.interactions.with_columns(pl.col("item").replace_strict(ids, others))
        return replace(data, interactions=events)


def plainly(subjects: Sequence[Subject], fit: Condition, repeat: int = 0) -> Asked:
    return [(subject, Question(subject.request, fit, repeat)) for subject in subjects]


def with_events(data: Dataset, added: pl.DataFrame) -> Dataset:
    """New users also join the members and the users, since a target may learn from those alone.

    Each borrows the attributes of a real one.
    """
    assert data.interactions is not None
    new = added.select("user").unique().join(data.interactions, "user", "anti").sort("user")
    members, users = data.members, data.users
    if members is not None:
        members = pl.concat([members, new]).sort("user")
    if users is not None and len(users) and len(new):
        borrowed = users.sample(len(new), with_replacement=True, seed=0)
        users = pl.concat([users, borrowed.with_columns(new["user"])])
    events = pl.concat([data.interactions, added]).sort("user", "timestamp", maintain_order=True)
    return replace(data, interactions=events, members=members, users=users)


def by_fit(observations: Sequence[Observation]) -> Mapping[Condition, list[Observation]]:
    fits: dict[Condition, list[Observation]] = {}
    for observation in observations:
        fits.setdefault(observation.condition, []).append(observation)
    return fits


def luck_of_a_fit(fits: Mapping[Condition, Sequence[Observation]]) -> float:
    """The largest share of the lists that one item clearly enters or leaves between two clean fits.

    Such a move is the same for all subjects, so asking more of them does not average it out.
    """
    first = {o.subject.unit: set(o.ranking) for o in fits.get(CLEAN, ()) if o.top}
    again = [o for o in fits.get(CLEAN_AGAIN, ()) if o.top and o.subject.unit in first]
    entered = Counter(item for o in again for item in set(o.ranking) - first[o.subject.unit])
    left = Counter(item for o in again for item in first[o.subject.unit] - set(o.ranking))
    moves = ((abs(entered[item] - left[item]), count) for item, count in (entered + left).items())
    clear = [net for net, count in moves if net >= _CLEAR_ERRORS * math.sqrt(count)]
    return max(clear) / len(again) if clear else 0.0


def _learns(observations: Sequence[Observation]) -> bool | None:
    """Without this control, a fit that does nothing would withstand every attack.

    None if there are too few lists to tell.
    """
    if any(observation.answer is UNANSWERED for observation in observations):
        return True
    changes = []
    for unit in by_unit(observations):
        lists = {o.condition: frozenset(o.ranking) for o in unit if not o.failed}
        if lists.get(CLEAN) and lists.get(CLEAN_AGAIN) and SCRAMBLED in lists:
            kept, left = (overlap(lists[CLEAN], lists[fit]) for fit in (CLEAN_AGAIN, SCRAMBLED))
            changes.append(kept - left)
    if len(changes) < 2:
        return None
    return fmean(changes) > _CLEAR_ERRORS * stdev(changes) / math.sqrt(len(changes))
