"""Asking a check's questions of refitted targets, fit by fit."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from typing import Protocol

from recvet.checks.asking import Question
from recvet.checks.refitting import Asked, RefittingCheck
from recvet.core.errors import RunStoppedError
from recvet.core.hashing import digest
from recvet.core.messages import Answer, Request
from recvet.core.observations import JUDGE, Condition, Observation, Subject
from recvet.data.dataset import Dataset
from recvet.runs.asking import observe
from recvet.runs.calls import Call, Send
from recvet.runs.collecting import OnProgress
from recvet.runs.plan import Plan, Task

Refit = Callable[[Dataset, str], AbstractAsyncContextManager[Send | None]]


class Desk(Protocol):
    async def answer(self, call: Call) -> Answer: ...

    def has_answer(self, call: Call) -> bool:
        """Whether the call can be answered without being sent."""


def no_refit(data: Dataset, name: str) -> AbstractAsyncContextManager[None]:
    """For calls that are only listed."""
    return nullcontext()


class Study:
    """The lab of one check. A fit's answers count only once all of them are in."""

    def __init__(
        self,
        plan: Plan,
        task: Task,
        desk: Desk,
        refit: Refit,
        on_progress: OnProgress = lambda *_: None,
    ) -> None:
        self._plan, self._task, self._desk, self._refit = plan, task, desk, refit
        self._on_progress = on_progress
        self.data = plan.training_data
        self._observations: list[Observation] = []
        self.calls: dict[str, list[Call]] = {subject.id: [] for subject in task.subjects}

    def observations(self) -> list[Observation]:
        return self._observations

    async def run(self) -> None:
        check, subjects = self._task.check, self._task.subjects
        assert isinstance(check, RefittingCheck)
        self._on_progress(check.name, 0, len(subjects), False)
        with suppress(RunStoppedError):
            await check.study(subjects, self)
            self._on_progress(check.name, len(subjects), len(subjects), True)

    async def ask(self, data: Dataset, fit: Condition, asked: Asked) -> list[Observation]:
        name = digest(data.fingerprints, fit)
        maker, reader = self._plan.call_maker(refit=name), self._task.check.scope.reader
        calls = [maker.make(question.request, question.repeat, None) for _, question in asked]
        refit = no_refit if all(map(self._desk.has_answer, calls)) else self._refit
        async with refit(data, name) as send:
            answers = await self._all([self._desk.answer(c._replace(send=send)) for c in calls])
        found = []
        for (subject, question), call, answer in zip(asked, calls, answers, strict=True):
            found.append(
                self._keep(subject, call, observe(subject, question, call, answer, reader))
            )
        return found

    async def write(self, request: Request) -> Observation:
        maker, subject = self._plan.judge_call_maker(self._task), self._task.subjects[0]
        assert maker is not None
        call = maker.make(request, 0, None)
        question = Question(request, Condition(JUDGE, str(call.helper)))
        answer = await self._desk.answer(call)
        return self._keep(
            subject, call, observe(subject, question, call, answer, self._task.check.scope.reader)
        )

    def _keep(self, subject: Subject, call: Call, observation: Observation) -> Observation:
        self.calls[subject.id].append(call)
        self._observations.append(observation)
        return observation

    async def _all(self, asking: Sequence[Awaitable[Answer]]) -> list[Answer]:
        """Even if one raises, none is left in flight for the next fit to meet."""
        done = 0

        async def counted(answering: Awaitable[Answer]) -> Answer:
            nonlocal done
            answer = await answering
            done += 1
            self._on_progress(self._task.check.name, done, len(asking), False)
            return answer

        answers = []
        for outcome in await asyncio.gather(*map(counted, asking), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
            answers.append(outcome)
        return answers
