"""Putting each call through to the audited target, to a judge or to an LLM."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from recvet.config.schema import ChatConfig, LocalConfig
from recvet.core.errors import RunStoppedError
from recvet.core.findings import Calls
from recvet.core.messages import Answer, Request
from recvet.core.observations import Forget
from recvet.data.dataset import Dataset
from recvet.runs.budget import Budget
from recvet.runs.calls import Call, CallMaker
from recvet.runs.runner import Memory, Runner
from recvet.targets.base import Line, Target
from recvet.targets.guarded import UNGUARDED


def calls_to(
    name: str, callee: Target, training: Dataset, *, may_cache: bool = True
) -> Callable[[Request], Call]:
    """For the calls that one target makes to another."""
    maker = CallMaker(callee, 0, training.fingerprints, helper=name)
    if may_cache and isinstance(callee.config, ChatConfig | LocalConfig) and callee.config.cache:
        return maker.make_cached
    return partial(maker.make, repeat=0, replica=None)


class Switchboard:
    """Each target has its own pace and its own outages. The store and the caps are shared."""

    def __init__(
        self,
        targets: Mapping[str | None, Target],
        store: Memory,
        budget: Budget,
        runner: Callable[[Target, Memory, Budget], Runner] = Runner,
    ) -> None:
        self._runners = {name: runner(target, store, budget) for name, target in targets.items()}
        self._target, self._budget = targets[None], budget
        self.audited = self._runners[None]
        self.may_cache = True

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
                return (
                    runner.stopped
                    if name in (None, UNGUARDED)
                    else f"at '{name}', {runner.stopped}"
                )
        return None

    async def fit(self, data: Dataset) -> None:
        """Let the target learn, after those that it calls."""
        for target in (*reversed(self._target.helpers().values()), self._target):
            target.is_audited = self._target.is_audited
            await target.fit(data, self.lines_of(target, data))

    def lines_of(self, target: Target, data: Dataset) -> dict[str, Line]:
        return {name: self._usual_line(name, each, data) for name, each in target.callees.items()}

    def _usual_line(self, name: str, callee: Target, data: Dataset) -> Line:
        usual, anew = calls_to(name, callee, data), calls_to(name, callee, data, may_cache=False)
        return self.line(name, lambda request: (usual if self.may_cache else anew)(request))

    def line(self, name: str, call_of: Callable[[Request], Call]) -> Line:
        async def ask(request: Request) -> Answer:
            answer = await self.answer(call_of(request))
            if stopped := answer.outcome == "failed" and self._runners[name].stopped:
                raise RunStoppedError(stopped)
            return answer

        return ask

    async def answer(self, call: Call) -> Answer:
        return await self._runners[call.helper].answer(call)

    def has_answer(self, call: Call) -> bool:
        return self._runners[call.helper].has_answer(call)

    async def episode(self, steps: Sequence[Call | Forget]) -> list[Answer]:
        return await self.audited.episode(steps)

    async def drain(self) -> None:
        for runner in self._runners.values():
            await runner.drain()

    async def abandon(self) -> None:
        for runner in self._runners.values():
            await runner.abandon()
