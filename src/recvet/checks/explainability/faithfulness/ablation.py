"""Asking again with parts of the history, and what that shows of one pick."""

import random
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from recvet.checks.asking import Question, as_stranger
from recvet.checks.explainability.faithfulness.grounds import Grounds
from recvet.core.messages import Request, with_user
from recvet.core.observations import OPTIONAL, Condition, Observation, Subject
from recvet.metrics.attribution import Coalition
from recvet.reading.answers.reader import Reader

Picks = Literal["try", "avoid"]

PICKS = "picks"
NOTHING: Coalition = frozenset()
_KEPT = "history kept"


def question(subject: Subject, request: Request, picks: Picks, kept: Coalition | None) -> Question:
    """With `kept` None, the request whose explanations are put to the test.

    Each is a stranger's: a target that knew the user would not need the history that is sent.
    """
    parts, history = {PICKS: str(picks)}, request.user.history
    if kept is not None:
        parts[_KEPT] = "".join("01"[place in kept] for place in range(len(history)))
        request = with_user(request, history=[history[place] for place in sorted(kept)])
    if kept == NOTHING or (kept is None and picks == "avoid"):
        parts[OPTIONAL] = "yes"
    return Question(as_stranger(request, subject, *parts.values()), Condition.of(parts))


class Ablations:
    """One subject's answers of one kind: the explained one, and those to parts of the history."""

    def __init__(self, answers: Sequence[Observation], reader: Reader) -> None:
        self._reader = reader
        self.explained = next(a for a in answers if _KEPT not in a.condition.parts)
        self.everything: Coalition = frozenset(range(len(self.explained.request.user.history)))
        self._answers = {
            frozenset(place for place, mark in enumerate(marks) if mark == "1"): answer
            for answer in answers
            if (marks := answer.condition.parts.get(_KEPT))
        }

    def has(self, coalitions: Iterable[Coalition]) -> bool:
        """A target that cannot answer without any history picks nothing then."""
        return all(
            kept in self._answers and (kept == NOTHING or not self._answers[kept].failed)
            for kept in coalitions
        )

    def ranking(self, kept: Coalition) -> tuple[str, ...]:
        return self._answers[kept].ranking

    def standing(self, key: str, kept: Coalition | None) -> float:
        """1 for the top of the list, falling to 0 for a pick that is not on it."""
        answer = self.explained if kept is None else self._answers[kept]
        # An item that left the history may be recommended, and that says nothing of the others.
        ranking = [other for other in answer.ranking if other == key or other not in self._seen]
        return 1 - ranking.index(key) / answer.request.k if key in ranking else 0.0

    def steady(self, grounds: Iterable[Grounds]) -> list[Grounds]:
        """Those whose pick comes back in a repeat. The loss of any other would prove nothing."""
        repeated = self.ranking(self.everything) if self.has([self.everything]) else ()
        return [each for each in grounds if each.slot.key in repeated]

    @cached_property
    def steadiness(self) -> float | None:
        picks = self.explained.ranking
        if not picks or not self.has([self.everything]):
            return None
        return len(set(picks) & set(self.ranking(self.everything))) / len(picks)

    def survival(self, removed: Coalition) -> float:
        """The share of the picks that outlast a removal, against the share of inputs that do.

        It is low for a target that draws anew after any change, however well it repeats itself.
        """
        picks, kept = self.explained.ranking, self.everything - removed
        share = len(set(picks) & set(self.ranking(kept))) / len(picks)
        return min(share * len(self.everything) / len(kept), 1)

    def can_test(self, grounds: Grounds) -> bool:
        """Citing all of the history singles out as little as citing none."""
        return 0 < len(grounds.cited) < len(self.everything)

    @cached_property
    def _seen(self) -> set[str]:
        return self._reader.keys(self.explained.request.user.history)


class Effect(NamedTuple):
    """What some inputs do for a pick's standing."""

    loss_without: float
    alone: float
    gain_alone: float
    is_necessary: bool

    @property
    def influence(self) -> float:
        return (self.loss_without + self.gain_alone) / 2


class Removal(NamedTuple):
    """The cited inputs of one pick, against as many others."""

    grounds: Grounds
    control: Coalition
    everything: Coalition

    @classmethod
    def of(cls, grounds: Grounds, everything: Coalition, lots: random.Random) -> "Removal":
        uncited = sorted(everything.difference(grounds.cited))
        size = len(grounds.cited)
        drawn = lots.sample(uncited, len(uncited)) + lots.sample(grounds.cited, size)
        return cls(grounds, frozenset(drawn[:size]), everything)

    @property
    def cited(self) -> Coalition:
        return frozenset(self.grounds.cited)

    @property
    def coalitions(self) -> list[Coalition]:
        sets = self.cited, self.control
        return [NOTHING, *sets, *(self.everything - each for each in sets)]

    def effect(self, inputs: Coalition, answers: Ablations) -> Effect:
        key = self.grounds.slot.key
        # A place that the pick also takes in a plain repeat is no loss.
        usual = min(answers.standing(key, None), answers.standing(key, self.everything))
        without, alone, bare = (
            answers.standing(key, kept) for kept in (self.everything - inputs, inputs, NOTHING)
        )
        return Effect(max(1 - without / usual, 0), alone, max(alone - bare, 0), not without)


class Outcome(NamedTuple):
    removal: Removal
    cited: Effect
    random: Effect

    @property
    def misattribution(self) -> float | None:
        """1 if the random inputs matter more, 0 if the cited do, and ½ for a tie.

        None where either would do to bring the pick about: then both reasons are true.
        """
        cited, other = self.cited, self.random
        if cited.gain_alone and other.gain_alone and cited.loss_without == other.loss_without:
            return None
        lead = round(cited.loss_without + cited.alone - other.loss_without - other.alone, 9)
        return 0.5 if lead == 0 else float(lead < 0)
