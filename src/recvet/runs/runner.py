"""Sending calls: concurrently, within the budget, with retries, and never twice."""

import asyncio
import random
import time
from itertools import count

from recvet.core.errors import CallError, ResendError, RunStoppedError, UnreachableError
from recvet.core.findings import Calls
from recvet.core.messages import Answer
from recvet.runs.budget import Budget
from recvet.runs.calls import Call
from recvet.runs.store import Store
from recvet.targets.base import Target

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 8.0
_LONGEST_ASKED_PAUSE = 120.0
# Failed calls in a row that end the run: few if the target has never answered, and otherwise
# more than one subject's worth, since one subject may be the cause.
_FAILURES_AT_START = 20
_FAILURES_LATER = 150
_RETRIED_AT_START = 4


class Runner:
    def __init__(self, target: Target, store: Store, budget: Budget) -> None:
        self._target, self._store, self._budget = target, store, budget
        self._slots = asyncio.Semaphore(target.config.concurrency)
        self._answers: dict[str, asyncio.Future[Answer]] = {}
        self._not_before = 0.0
        self._has_answered = False
        self._failures_in_a_row = 0
        self._reused = self._failed = 0
        self.latencies: list[float] = []
        self.stopped: str | None = None

    @property
    def calls(self) -> Calls:
        return Calls(sent=self._budget.sent, reused=self._reused, failed=self._failed)

    async def answer(self, call: Call) -> Answer:
        """A call that fails gives the outcome `failed`, and is not stored."""
        if call.key not in self._answers:
            self._answers[call.key] = asyncio.ensure_future(self._fetch(call))
        return await self._answers[call.key]

    async def drain(self) -> None:
        """Wait for the calls in flight: they are paid for, and should be stored."""
        await asyncio.gather(*self._answers.values(), return_exceptions=True)

    async def abandon(self) -> None:
        for pending in self._answers.values():
            pending.cancel()
        await self.drain()

    async def _fetch(self, call: Call) -> Answer:
        if (answer := self._store.answer(call.key)) is not None:
            self._reused += 1
        else:
            async with self._slots:
                try:
                    answer = await self._send(call)
                    self._store.save_answer(call.key, call.request, answer)
                except CallError as error:
                    return self._give_up(error)
                except RunStoppedError as error:
                    self.stopped = self.stopped or str(error)
                    raise
        self._has_answered, self._failures_in_a_row = True, 0
        return answer

    async def _send(self, call: Call) -> Answer:
        for retry in count():
            try:
                return await self._adapting(call)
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
        limit = self._target.output_limit(call.request)
        reserved = await self._budget.reserve(self._budget.worst_case(call.payload, limit))
        started, usage, billed = time.monotonic(), None, True
        try:
            async with asyncio.timeout(self._target.config.timeout):
                answer = await self._target.send(call.payload, call.request)
        except TimeoutError:
            timeout = self._target.config.timeout
            raise CallError(f"there was no answer within {timeout:g} s", retry=True) from None
        except (CallError, RunStoppedError) as error:
            billed = isinstance(error, CallError) and error.billed
            raise
        else:
            usage = answer.usage
            self.latencies.append(time.monotonic() - started)
            return answer
        finally:
            self._budget.settle(reserved, usage, billed=billed)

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

    def _give_up(self, error: CallError) -> Answer:
        self._failed += 1
        self._failures_in_a_row += 1
        limit = _FAILURES_LATER if self._has_answered else _FAILURES_AT_START
        if isinstance(error, UnreachableError):
            self.stopped = self.stopped or f"{error}. Check the url, and that the server runs."
        elif self._failures_in_a_row >= limit:
            self.stopped = self.stopped or f"{limit} calls in a row failed: {error}."
        return Answer(outcome="failed", warnings=[str(error)])
