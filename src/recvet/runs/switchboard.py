"""Putting each call through to the audited target, to a judge or to an LLM."""

from collections.abc import Mapping, Sequence

from recvet.core.errors import RunStoppedError
from recvet.core.findings import Calls
from recvet.core.messages import Answer, Request
from recvet.core.observations import Forget
from recvet.data.dataset import Dataset
from recvet.runs.budget import Budget
from recvet.runs.calls import Call, CallMaker
from recvet.runs.runner import Memory, Runner
from recvet.targets.base import Target


class Switchboard:
    """Each target has its own pace and its own outages. The store and the caps are shared."""

    def __init__(self, targets: Mapping[str | None, Target], store: Memory, budget: Budget) -> None:
        self._runners = {name: Runner(target, store, budget) for name, target in targets.items()}
        self._target, self._budget = targets[None], budget
        self.audited = self._runners[None]

    @property
    def calls(self) -> Calls:
        return Calls(
            sent=self._budget.sent,
            reused=sum(runner.reused for runner in self._runners.values()),
            failed=sum(runner.failed for runner in self._runners.values()),
        )

    @property
    def stopped(self) -> str | None:
        # A recommender stops because its LLM has, and not the other way round.
        for name, runner in reversed(self._runners.items()):
            if runner.stopped:
                return runner.stopped if name is None else f"at '{name}', {runner.stopped}"
        return None

    async def fit(self, data: Dataset) -> None:
        """Let the target learn, with a line to its LLM if it has one."""
        if self._target.llm is None:
            return await self._target.fit(data, None)
        name, llm = self._target.llm
        calls = CallMaker(llm, 0, {}, helper=name)

        async def ask_llm(request: Request) -> Answer:
            answer = await self.answer(calls.make(request, 0, None))
            if stopped := answer.outcome == "failed" and self._runners[name].stopped:
                raise RunStoppedError(stopped)
            return answer

        return await self._target.fit(data, ask_llm)

    async def answer(self, call: Call) -> Answer:
        return await self._runners[call.helper].answer(call)

    async def episode(self, steps: Sequence[Call | Forget]) -> list[Answer]:
        return await self.audited.episode(steps)

    async def drain(self) -> None:
        for runner in self._runners.values():
            await runner.drain()

    async def abandon(self) -> None:
        for runner in self._runners.values():
            await runner.abandon()
