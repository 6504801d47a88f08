"""Asking a check's subjects in their seeded order, until the check is settled."""

import asyncio
from collections.abc import Callable, Iterator, Sequence

from recvet.core.errors import RunStoppedError
from recvet.core.messages import Answer
from recvet.core.observations import Forget, Observation
from recvet.runs.asking import Answerer, Asker
from recvet.runs.calls import Call
from recvet.runs.plan import Plan, Task
from recvet.runs.switchboard import Switchboard

LOOK_EVERY = 16
_UNWATCHED_BATCH = 256
_TURNS_TO_SEND = 3

OnProgress = Callable[[str, int, int, bool], None]
"""Told a check's name, its subjects done and planned, and whether it has ended."""


class _Queue:
    """Each check may queue only so many calls, so a capped budget goes to the checks in turn."""

    def __init__(self, runner: Answerer, length: int) -> None:
        self._runner, self._places = runner, asyncio.Semaphore(length)

    async def answer(self, call: Call) -> Answer:
        async with self._places:
            answer = await self._runner.answer(call)
            # Let the next call go out before this answer is read.
            await _give_way()
            return answer

    async def episode(self, steps: Sequence[Call | Forget]) -> list[Answer]:
        async with self._places:
            return await self._runner.episode(steps)


class Collector:
    """Looks fall after fixed numbers of subjects, never when answers happen to arrive.

    That is why a resumed run, or one at another concurrency, stops at the same point.
    """

    def __init__(
        self, plan: Plan, task: Task, runner: Switchboard, on_progress: OnProgress
    ) -> None:
        self._task, self._on_progress = task, on_progress
        self._calls, self._judge_calls = plan.call_maker(), plan.judge_call_maker(task)
        # Twice the connections, so that a call is waiting whenever one comes free.
        ahead = 2 * runner.audited.concurrency
        self._queue, self._in_hand = _Queue(runner, ahead), asyncio.Semaphore(ahead)
        self._answers: dict[int, list[Observation]] = {}
        self._starting = asyncio.Lock()
        self._settled: set[str] = set()

    def observations(self) -> list[Observation]:
        """Up to the first unfinished subject. Going past it could favour quick answers."""
        found, position = [], 0
        while position in self._answers:
            found += self._answers[position]
            position += 1
        return found

    async def collect(self, *, early_stop: bool) -> None:
        watched = early_stop and bool(self._task.check.tolerances)
        self._report()
        for batch in _batches(len(self._task.subjects), watched):
            outcomes = await asyncio.gather(*map(self._ask_about, batch), return_exceptions=True)
            errors = [outcome for outcome in outcomes if outcome is not None]
            if fault := next((e for e in errors if not isinstance(e, RunStoppedError)), None):
                raise fault
            if errors:
                return
            if watched:
                parts = self._task.judge.settled(self.observations())
                self._settled |= {part for part, is_settled in parts.items() if is_settled}
                if parts and self._settled >= parts.keys():
                    break
        self._report(has_ended=True)

    async def _ask_about(self, position: int) -> None:
        subject, reader = self._task.subjects[position], self._task.check.scope.reader
        ask = Asker(subject, self._calls, self._queue, reader, self._judge_calls)
        async with self._in_hand:
            # One after another, so that the first calls go out while the others are being made.
            async with self._starting:
                await _give_way()
            self._answers[position] = await self._task.check.ask(subject, ask, self._settled)
        self._report()

    def _report(self, *, has_ended: bool = False) -> None:
        self._on_progress(
            self._task.check.name, len(self._answers), len(self._task.subjects), has_ended
        )


async def _give_way() -> None:
    for _ in range(_TURNS_TO_SEND):
        await asyncio.sleep(0)


def _batches(subjects: int, watched: bool) -> Iterator[range]:
    start = 0
    while start < subjects:
        # Each look measures all answers so far, so in a long run they grow rarer.
        size = LOOK_EVERY * max(1, start // 160) if watched else _UNWATCHED_BATCH
        yield range(start, min(start + size, subjects))
        start += size
