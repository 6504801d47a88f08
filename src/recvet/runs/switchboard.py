"""Putting each call through to the audited target, or to a judge."""

from collections.abc import Mapping, Sequence

from recvet.core.findings import Calls
from recvet.core.messages import Answer
from recvet.core.observations import Forget
from recvet.runs.budget import Budget
from recvet.runs.calls import Call
from recvet.runs.runner import Runner
from recvet.runs.store import Store
from recvet.targets.base import Target


class Switchboard:
    """Each target has its own pace and its own outages. The store and the caps are shared."""

    def __init__(self, targets: Mapping[str | None, Target], store: Store, budget: Budget) -> None:
        self._runners = {name: Runner(target, store, budget) for name, target in targets.items()}
        self._budget = budget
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
        for name, runner in self._runners.items():
            if runner.stopped:
                return (
                    runner.stopped if name is None else f"for the judge '{name}', {runner.stopped}"
                )
        return None

    async def answer(self, call: Call) -> Answer:
        return await self._runners[call.judge].answer(call)

    async def episode(self, steps: Sequence[Call | Forget]) -> list[Answer]:
        return await self.audited.episode(steps)

    async def drain(self) -> None:
        for runner in self._runners.values():
            await runner.drain()

    async def abandon(self) -> None:
        for runner in self._runners.values():
            await runner.abandon()
