"""A target that is ready to be asked outside an audit, with the same retries and pace."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from itertools import count

from recvet.core.errors import CallError, RunStoppedError, UnreachableError
from recvet.core.messages import NO_TOKENS, Answer, Request
from recvet.data.dataset import Dataset
from recvet.runs.budget import Budget
from recvet.runs.calls import Call, CallMaker
from recvet.runs.runner import Attempt, Memory, Runner
from recvet.runs.switchboard import Switchboard
from recvet.targets.base import Target

_SECONDS_OF_REST = 5.0
_CACHED_ANSWERS = 10_000

RETRIED: ContextVar[list[CallError]] = ContextVar("retried")
"""A caller of `SharedRunner` who gives up waiting finds here what the time went on."""


class _LiveRunner(Runner):
    """It keeps nothing of a call, and tries a target that was down again after a while."""

    def _once(self, calls: list[Call], attempt: Attempt) -> asyncio.Future[list[Answer]]:
        self.latencies.clear()
        return asyncio.ensure_future(self._fetch(calls, attempt))

    def stop(self, reason: str) -> None:
        if self.stopped is None:
            asyncio.get_running_loop().call_later(_SECONDS_OF_REST, self._go_on)
        super().stop(reason)

    def _go_on(self) -> None:
        self.stopped, self._failures_in_a_row = None, 0


class SharedRunner(_LiveRunner):
    """For many users at once, each of whom waits only so long.

    No failure stops the calls that follow: one user's input can cause any status and any number
    of errors. So the first call after an outage also gets through.
    """

    async def answer(self, call: Call) -> Answer:
        work = asyncio.ensure_future(super().answer(call))
        try:
            return await asyncio.shield(work)
        finally:
            # The caller does not wait for the call to wind down.
            work.cancel()

    async def _timed(self, call: Call) -> tuple[Answer, float]:
        if self._target.can_be_interrupted:
            return await super()._timed(call)
        work = asyncio.ensure_future(super()._timed(call))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            # It runs on regardless, and keeps its slot, or `concurrency` would not hold.
            await asyncio.gather(work, return_exceptions=True)
            raise

    async def _pause(self, error: CallError, retry: int) -> None:
        if isinstance(error, UnreachableError):
            raise error
        RETRIED.get([]).append(error)
        await super()._pause(error, retry)

    def stop(self, reason: str) -> None:
        pass


class _Cache:
    """It holds the latest answers of targets with `cache`, and no others."""

    def __init__(self) -> None:
        self._answers: dict[str, Answer] = {}

    def answer(self, key: str) -> Answer | None:
        return self._answers.get(key)

    def save_answers(self, answers: Iterable[tuple[Call, Answer]]) -> None:
        for call, answer in answers:
            if call.is_cached:
                self._answers[call.key] = answer.model_copy(update={"usage": NO_TOKENS})
        while len(self._answers) > _CACHED_ANSWERS:
            del self._answers[next(iter(self._answers))]


@asynccontextmanager
async def connect(
    target: Target, data: Dataset, store: Memory | None = None, runner: type[Runner] = _LiveRunner
) -> AsyncIterator[Callable[[Request], Awaitable[Answer]]]:
    """With a `store`, a request is asked once; without, anew each time.

    A call that fails gives the outcome `failed`. A target that is down raises `RunStoppedError`,
    for some seconds without a call.
    """
    targets: dict[str | None, Target] = dict([(None, target), *target.helpers().items()])
    async with AsyncExitStack() as stack:
        for each in targets.values():
            await each.open()
            stack.push_async_callback(each.close)
        board = Switchboard(targets, store or _Cache(), Budget(None, None, None), runner)
        await board.fit(data)
        calls, turns = CallMaker(target, 0, data.fingerprints), count()

        async def ask(request: Request) -> Answer:
            answer = await board.answer(calls.make(request, 0 if store else next(turns), None))
            if answer.outcome == "failed" and board.stopped:
                raise RunStoppedError(board.stopped)
            return answer

        yield ask
