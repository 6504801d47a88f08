"""Sending calls: concurrently, within the budget, with retries, and never twice."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from itertools import count
from typing import Protocol

from recvet.core.errors import CallError, ResendError, RunStoppedError, UnreachableError
from recvet.core.messages import Answer
from recvet.core.observations import Forget
from recvet.runs.budget import Budget, Receipt, worst_case
from recvet.runs.calls import Call, Cast
from recvet.targets.base import Target, in_time

Attempt = Callable[[], Awaitable[list[Answer]]]

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 8.0
_LONGEST_ASKED_PAUSE = 120.0
# Failed calls in a row that end the run: few if the target has never answered, and otherwise
# more than one subject's worth, since one subject may be the cause.
_FAILURES_AT_START = 20
_FAILURES_LATER = 150
_RETRIED_AT_START = 4


class Memory(Protocol):
    def answer(self, key: str) -> Answer | None: ...

    def save_answers(self, answers: Iterable[tuple[Call, Answer]]) -> None: ...


class Runner:
    def __init__(
        self, target: Target, store: Memory, budget: Budget, concurrency: int | None = None
    ) -> None:
        self._target, self._store, self._budget = target, store, budget
        self.concurrency = concurrency or target.config.concurrency
        self._slots = asyncio.Semaphore(self.concurrency)
        self._answers: dict[str, asyncio.Future[list[Answer]]] = {}
        self._not_before = 0.0
        self._has_answered = False
        self._failures_in_a_row = 0
        self.reused = self.failed = 0
        self.latencies: list[float] = []
        self.stopped: str | None = None

    async def answer(self, call: Call) -> Answer:
        """A call that fails gives the outcome `failed`, and is not stored."""
        (answer,) = await self._once([call], partial(self._alone, call))
        return answer

    async def episode(self, steps: Sequence[Call | Forget]) -> list[Answer]:
        """Half an episode is worth nothing, so it is stored, retried and given up as a whole."""
        calls = [step for step in steps if isinstance(step, Call)]
        return await self._once(calls, partial(self._play, steps))

    def has_answer(self, call: Call) -> bool:
        """Whether `answer` would send nothing."""
        return call.key in self._answers or self._store.answer(call.key) is not None

    async def require_room(self) -> None:
        """Raise unless another call may be sent. For work that would be in vain without one."""
        try:
            if self.stopped is not None:
                raise RunStoppedError(self.stopped)
            if not self._budget.allows(self._budget.sent + 1, self._budget.charged):
                # This is refused, in the words of whoever set the cap.
                await self._budget.reserve(0)
        except RunStoppedError as error:
            self.stop(str(error))
            raise

    async def drain(self) -> None:
        """Wait for the calls in flight: they are paid for, and should be stored."""
        await asyncio.gather(*self._answers.values(), return_exceptions=True)

    async def abandon(self) -> None:
        for pending in self._answers.values():
            pending.cancel()
        await self.drain()

    def _once(self, calls: list[Call], attempt: Attempt) -> asyncio.Future[list[Answer]]:
        key = calls[0].key
        if key not in self._answers:
            self._answers[key] = asyncio.ensure_future(self._fetch(calls, attempt))
        return self._answers[key]

    async def _fetch(self, calls: list[Call], attempt: Attempt) -> list[Answer]:
        answers = [answer for call in calls if (answer := self._store.answer(call.key)) is not None]
        if len(answers) == len(calls):
            self.reused += len(calls)
        else:
            async with self._slots:
                try:
                    answers = await self._retrying(attempt)
                    self._store.save_answers(zip(calls, answers, strict=True))
                except CallError as error:
                    return [self._give_up(error) for _ in calls]
                except RunStoppedError as error:
                    self.stop(str(error))
                    raise
        self._has_answered, self._failures_in_a_row = True, 0
        return answers

    async def _alone(self, call: Call) -> list[Answer]:
        return [await self._adapting(call)]

    async def _play(self, steps: Sequence[Call | Forget]) -> list[Answer]:
        cast, answers = Cast(), []
        for step in steps:
            if isinstance(step, Forget):
                await in_time(self._target, self._target.forget(cast.user(step.user)))
            else:
                request = cast.request(step.request)
                call = step._replace(request=request, payload=self._target.prepare(request))
                answers.append(await self._adapting(call))
        return answers

    async def _retrying(self, attempt: Attempt) -> list[Answer]:
        for retry in count():
            try:
                return await attempt()
            except CallError as error:
                seems_down = not self._has_answered and self._failures_in_a_row >= _RETRIED_AT_START
                if not error.retry or retry >= self._target.config.retries or seems_down:
                    raise
                await self._pause(error, retry)
        raise AssertionError

    async def _adapting(self, call: Call) -> Answer:
        # This ends: each resend has one field fewer.
        while True:
            try:
                return await self._attempt(call)
            except ResendError:
                continue

    async def _attempt(self, call: Call) -> Answer:
        await self._wait_for_turn()
        if self._target.most_llm_calls and self._budget.max_calls != 0:
            # Its LLM's calls are what costs. A reservation held here could starve them.
            answer, took = await self._timed(call)
            self._budget.on_receipt(Receipt(call.helper, took, 0.0))
            return answer
        limit = self._target.output_limit(call.request)
        price = self._target.config.price
        reserved = await self._budget.reserve(worst_case(price, call.payload, limit))
        usage, seconds, billed = None, None, True
        try:
            answer, seconds = await self._timed(call)
        except (CallError, RunStoppedError) as error:
            billed = isinstance(error, CallError) and error.billed
            raise
        else:
            usage = answer.usage
            return answer
        finally:
            cost = self._budget.settle(reserved, usage, price, billed=billed)
            self._budget.on_receipt(Receipt(call.helper, seconds, cost))

    async def _timed(self, call: Call) -> tuple[Answer, float]:
        started = time.monotonic()
        send = call.send or self._target.send
        answer = await in_time(self._target, send(call.payload, call.request))
        self.latencies.append(took := time.monotonic() - started)
        return answer, took

    async def _wait_for_turn(self) -> None:
        while self.stopped is None and (wait := self._not_before - time.monotonic()) > 0:
            await asyncio.sleep(wait)
        if self.stopped is not None:
            raise RunStoppedError(self.stopped)
        if rate := self._target.config.requests_per_minute:
            self._not_before = time.monotonic() + 60 / rate

    async def _pause(self, error: CallError, retry: int) -> None:
        if error.wait is None:
            pause = min(_FIRST_PAUSE * 2**retry, _LONGEST_PAUSE)
            await asyncio.sleep(pause * random.uniform(0.75, 1))
        elif error.wait > _LONGEST_ASKED_PAUSE:
            raise RunStoppedError(f"the target asks for a pause of {error.wait:.0f} s ({error}).")
        else:
            # A rate limit applies to all calls, not only to the one that met it.
            self._not_before = max(self._not_before, time.monotonic() + error.wait)

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason

    def _give_up(self, error: CallError) -> Answer:
        self.failed += 1
        self._failures_in_a_row += 1
        limit = _FAILURES_LATER if self._has_answered else _FAILURES_AT_START
        if isinstance(error, UnreachableError):
            self.stop(f"{error}. Check the url, and that the server runs.")
        elif self._failures_in_a_row >= limit:
            self.stop(f"{limit} calls in a row failed: {error}.")
        return Answer(outcome="failed", warnings=[str(error)])
