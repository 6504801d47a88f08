"""Asking again after each edit, and pairing the reasons from before it and after."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import product

from recvet.checks.asking import Ask, Question, as_stranger
from recvet.checks.base import Skip, TellsApart
from recvet.checks.explainability.explaining import EXPLAINED
from recvet.checks.explainability.reasons import edits
from recvet.checks.explainability.reasons.retelling import (
    Comparer,
    RetellingCheck,
    Retellings,
    Retold,
    Told,
)
from recvet.checks.explainability.reasons.stock import is_one_pool_for_all
from recvet.core.messages import with_user
from recvet.core.observations import UNANSWERED, Condition, Observation, Subject, by_unit
from recvet.reading.meaning.reasons import Reason

_UNEDITED = Condition("edit", "none")
_WORDING, _ORDER = Condition("edit", "wording"), Condition("edit", "history order")
_DECISIVE = Condition("edit", "an unlike history")


class EditingCheck(RetellingCheck):
    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        self._tastes = edits.OtherTastes(self.scope, subjects)
        subject = next((subject for subject in subjects if subject.request.user.history), None)
        if subject is None:
            yield Skip("It needs histories: data.interactions, or requests that hold one.")
            return
        request, lots = subject.request, self.lots(subject)
        if not tells_apart(request, with_user(request, history=[])):
            yield Skip("The history never reaches the target: see its template or `accepts`.")
        elif self._tastes.instead_of(request, lots) is None:
            yield Skip("It needs data.catalog, or other users, to draw an unlike history from.")
        self._hears_words = tells_apart(request, edits.reworded(request, self.scope, lots))
        if not self._hears_words:
            reason = "The user's words never reach the target."
            yield Skip(reason, "irrelevant_change", _WORDING.parts)
        if not any(edits.reordered(subject.request) for subject in subjects):
            reason = "It needs histories of five or more items."
            yield Skip(reason, "irrelevant_change", _ORDER.parts)

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        plain, lots = as_stranger(subject.request, subject), self.lots(subject, "edits")
        if (unlike := self._tastes.instead_of(plain, lots)) is None:
            return []
        request = self.explained(plain)
        questions = [Question(request, _UNEDITED, repeat) for repeat in range(2)]
        if self._hears_words:
            questions.append(Question(edits.reworded(request, self.scope, lots), _WORDING))
        if reordered := edits.reordered(request):
            questions.append(Question(reordered, _ORDER))
        own = Question(self.explained(subject.request), EXPLAINED)
        answers = await self.ask_shuffled(subject, ask, [*questions, own])
        answers += await self.ask_shuffled(subject, ask, self._again(questions, answers))
        # Last, since a target with a memory would carry the other history into later answers.
        return [*answers, await ask(self.explained(unlike), _DECISIVE, 0)]

    def _again(self, questions: list[Question], answers: list[Observation]) -> list[Question]:
        """Where no pick came again, offer only the first answer's picks; to the control too."""
        first = answers[0]
        picks = self.told(first).keys()
        lost = [answer.condition for answer in answers[1:-1] if picks.isdisjoint(self.told(answer))]
        if not lost or not (picks or first.answer == UNANSWERED):
            return []
        return [
            Question(edits.holding_picks(request, first, self.scope), _held(edit), repeat)
            for request, edit, repeat in questions
            if edit in (_UNEDITED, *lost)
        ]

    def repeated(self, observations: Sequence[Observation]) -> Retellings:
        return self._paired(observations, _UNEDITED, _UNEDITED, Comparer.same_picks)

    def irrelevant(self, observations: Sequence[Observation]) -> dict[Condition, Retellings]:
        asked = {observation.condition for observation in observations}
        pairings = {_WORDING: Comparer.same_picks, _ORDER: _unmoved_picks}
        return {
            edit: self._paired(observations, _UNEDITED, edit, pairing)
            for edit, pairing in pairings.items()
            if edit in asked
        }

    def decisive(self, observations: Sequence[Observation]) -> Retellings:
        return self._paired(observations, _UNEDITED, _DECISIVE, Comparer.picks_or_successors)

    def knows_users_by_id(self, observations: Sequence[Observation]) -> bool:
        """Whether the same request, under a made-up id, loses most of what its reasons named."""
        by_id = self._paired(observations, EXPLAINED, _UNEDITED, Comparer.picks_or_successors)
        lost = [
            bool(before.reason.items or before.reason.groups) and change.overall == 1
            for pairs in by_id.values()
            for before, _, change in pairs
        ]
        return sum(lost) > len(lost) / 2

    def draws_on_one_pool(self, observations: Sequence[Observation]) -> bool:
        def once_a_pick(told: Iterable[Told]) -> list[Reason]:
            return list({each.slot.key: each.reason for each in told}.values())

        users = [
            (once_a_pick(p.before for p in pairs), once_a_pick(p.after for p in pairs))
            for pairs in self.decisive(observations).values()
        ]
        return is_one_pool_for_all(users)

    def _paired(
        self,
        observations: Sequence[Observation],
        before: Condition,
        after: Condition,
        pairing: Callable[[Comparer, Observation, Observation], list[Retold]],
    ) -> Retellings:
        comparer = self.comparer(observations)
        compared = (before, after), (_held(before), _held(after))
        return {
            unit[0].subject.unit: [
                pair
                for one, other in product(unit, unit)
                if (one.condition, other.condition) in compared
                and (before != after or one.repeat < other.repeat)
                for pair in pairing(comparer, one, other)
            ]
            for unit in by_unit(observations)
        }


def _unmoved_picks(comparer: Comparer, one: Observation, other: Observation) -> list[Retold]:
    """A reason that rests on a moved item may rightly change, if recency counts."""
    moved = [one.request.user.history[place] for place in edits.SWAPPED]
    keys = {item.id or item.title for item in moved}
    return [p for p in comparer.same_picks(one, other) if keys.isdisjoint(p.before.reason.items)]


def _held(edit: Condition) -> Condition:
    return Condition.of(edit.parts | {"offered": "its own picks"})
