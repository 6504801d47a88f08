"""Putting a subject's explanations to the test: what to ask, and what the answers come to."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from recvet.checks.asking import Ask, Question
from recvet.checks.base import Settings
from recvet.checks.explainability.explaining import ExplainingCheck
from recvet.checks.explainability.faithfulness.ablation import (
    PICKS,
    Ablations,
    Outcome,
    Picks,
    Removal,
    question,
)
from recvet.checks.explainability.faithfulness.cases import Case
from recvet.checks.explainability.faithfulness.grounds import Grounds, GroundsReader
from recvet.checks.explainability.faithfulness.shapley import attribute
from recvet.config.schema import Count
from recvet.core.messages import Message, Request, with_words
from recvet.core.observations import UNANSWERED, Observation, Subject, Unit, by_unit
from recvet.language.pack import fill
from recvet.metrics.attribution import Coalition, ShapleyDesign

_CALLS_A_REMOVAL = 4


class ExaminingSettings(Settings):
    method: Literal["removal", "shapley"] = "removal"
    picks: Annotated[list[Picks], Field(min_length=1)] = ["try", "avoid"]
    tested: Count = 2
    examples: int = Field(2, ge=0)
    exact_up_to: int = Field(6, ge=1, le=12)
    orders: Count = 8


class ExaminingCheck(ExplainingCheck):
    settings_model = ExaminingSettings
    settings: ExaminingSettings
    _illustrated: Collection[Unit] = ()
    _can_ask_what_to_avoid = True

    def questions(self, subject: Subject, settled: Collection[str]) -> list[Question]:
        return [question(subject, self.request(subject, "try"), "try", None)]

    async def ask(self, subject: Subject, ask: Ask, settled: Collection[str]) -> list[Observation]:
        if len(subject.request.user.history) < 2:
            return []
        to_try = await self._twice(subject, ask, "try")
        kinds: dict[Picks, list[Observation]] = {"try": to_try}
        if "avoid" in self.settings.picks and self._can_ask_what_to_avoid:
            kinds["avoid"] = [
                await ask(*question(subject, self.request(subject, "avoid"), "avoid", None))
            ]
            if not _repeats_its_picks(kinds["avoid"][0], *to_try):
                kinds["avoid"] = await self._twice(subject, ask, "avoid")
        probes = [
            probe
            for picks, answers in kinds.items()
            if picks in self.settings.picks and len(answers) > 1
            for probe in self._probes(subject, picks, answers)
        ]
        asked = [answer for answers in kinds.values() for answer in answers]
        return asked + await self.ask_shuffled(subject, ask, probes)

    def request(self, subject: Subject, picks: Picks) -> Request:
        request, wording = subject.request, self.scope.pack.explanations
        if picks == "avoid" and wording is not None:
            things = self.scope.wording.things(self.scope.domain)
            words = Message(role="user", content=fill(wording.avoid, k=request.k, things=things))
            rules = [message for message in request.messages if message.role == "system"]
            request = request.model_copy(update={"intent": "avoid", "messages": [*rules, words]})
        return self.explained(request)

    def cases(self, observations: Iterable[Observation], picks: Picks) -> list[Case]:
        own = (answer for answer in observations if answer.condition.parts[PICKS] == picks)
        return list(map(self._case, by_unit(own)))

    async def _twice(self, subject: Subject, ask: Ask, picks: Picks) -> list[Observation]:
        request = self.request(subject, picks)
        everything = frozenset(range(len(request.user.history)))
        questions = (question(subject, request, picks, kept) for kept in (None, everything))
        return list(await asyncio.gather(*(ask(*each) for each in questions)))

    def _probes(self, subject: Subject, picks: Picks, so_far: list[Observation]) -> list[Question]:
        request, answers = self.request(subject, picks), Ablations(so_far, self.scope.reader)
        is_pending = any(answer.answer is UNANSWERED for answer in so_far)
        removals = [] if is_pending else self._removals(answers)
        sets = [kept for removal in removals for kept in removal.coalitions]
        wants_shapley = self.settings.method == "shapley" or subject.unit in self._illustrated
        citing = [g for g in answers.steady(self._grounds(answers.explained)) if g.cited]
        if wants_shapley and (is_pending or citing):
            sets += self._design(answers).coalitions
        new: list[Coalition] = [kept for kept in dict.fromkeys(sets) if kept != answers.everything]
        if not is_pending:
            return [question(subject, request, picks, kept) for kept in new]
        # Which sets are asked depends on answers that are yet to come. This is the most.
        most = len(new) + 1 + _CALLS_A_REMOVAL * min(self.settings.tested, request.k)
        waiting = question(subject, with_words(request, str(UNANSWERED.text)), picks, frozenset())
        return [
            waiting._replace(repeat=n) for n in range(min(most, 2 ** len(answers.everything) - 1))
        ]

    def _case(self, observations: Sequence[Observation]) -> Case:
        known = tuple((answer.key, answer.failed) for answer in observations)
        if known not in self._cases:
            answers = Ablations(observations, self.scope.reader)
            grounds = self._grounds(answers.explained)
            outcomes = [
                Outcome(
                    each, *(each.effect(inputs, answers) for inputs in (each.cited, each.control))
                )
                for each in self._removals(answers)
                if answers.has(each.coalitions)
            ]
            attributions = attribute(answers, self._design(answers), grounds)
            self._cases[known] = Case(answers, grounds, outcomes, attributions)
        return self._cases[known]

    def _removals(self, answers: Ablations) -> list[Removal]:
        """Of picks from anywhere in the list: the top one may outlast any removal."""
        lots = self.lots(answers.explained.subject, "removals")
        grounds: list[Grounds] = answers.steady(self._grounds(answers.explained))
        testable = list(filter(answers.can_test, grounds))
        drawn = lots.sample(testable, min(self.settings.tested, len(testable)))
        return [Removal.of(each, answers.everything, lots) for each in drawn]

    def _design(self, answers: Ablations) -> ShapleyDesign:
        inputs = len(answers.everything)
        if inputs <= self.settings.exact_up_to:
            return ShapleyDesign.exact(inputs)
        lots = self.lots(answers.explained.subject, "orders")
        return ShapleyDesign.sampled(inputs, self.settings.orders, lots)

    @cached_property
    def _grounds(self) -> GroundsReader:
        return GroundsReader(self)

    @cached_property
    def _cases(self) -> dict[object, Case]:
        return {}


def _repeats_its_picks(to_avoid: Observation, to_try: Observation, again: Observation) -> bool:
    """Whether it took "what to avoid" for the usual request, or could not answer it."""
    if to_avoid.answer is UNANSWERED:
        return False
    picks = set(to_try.ranking)
    shared, steady = (len(picks.intersection(other.ranking)) for other in (to_avoid, again))
    return not to_avoid.ranking or shared > steady / 2
