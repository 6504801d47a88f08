"""One guarded recommender, with its deadline and its fallback."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import Literal, NamedTuple

from recvet.core.errors import CallError, InputError, RunStoppedError
from recvet.core.messages import Answer, Item, Request, with_user
from recvet.data.dataset import Dataset
from recvet.data.memory.database import Aside, Database, StorageError
from recvet.guards.base import Stage
from recvet.guards.case import Case
from recvet.guards.pipeline import Pipeline
from recvet.reading.wishes.rules import Wishes
from recvet.report.wording import printable
from recvet.runs.live import RETRIED, SharedRunner, connect
from recvet.serve.errors import HttpError
from recvet.serve.fallback import fallback_for
from recvet.serve.metrics import Metrics
from recvet.serve.users import Users
from recvet.targets.guarded import GuardedTarget

Cause = Literal["deadline", "error", "prompt"]

NOT_APPLIED = 'Remembered wishes are not applied: add a guard of kind = "constraints".'

# The model's own error stays in the log. It may quote the prompt, or name internal addresses.
_TOLD: dict[Cause, str] = {
    "deadline": "The model gave no answer within the deadline.",
    "error": "The model is down, or answered with an error.",
    "prompt": "The target's prompt cannot be built from this request.",
}
_STATUS: dict[Cause, int] = {"deadline": 504, "error": 503, "prompt": 422}
_SECONDS_BETWEEN_LOGS = 10
_log = logging.getLogger(__package__)


class ModelError(HttpError):
    def __init__(self, cause: Cause) -> None:
        super().__init__(_STATUS[cause], f"model_{cause}", _TOLD[cause])


class Attempt(NamedTuple):
    """With a `failure` there was no fallback either, and the `answer` is only for the log."""

    answer: Answer
    seconds: float
    failure: ModelError | None = None


class Arm:
    def __init__(
        self, target: GuardedTarget, users: Users, fallback: Pipeline | None, metrics: Metrics
    ) -> None:
        self.target, self.users, self._fallback, self._metrics = target, users, fallback, metrics
        self.kit, self._deadline = (
            target.pipeline.kit,
            target.pipeline.kit.setup.config.serve.deadline,
        )
        self.model_status: Literal["not asked", "ok", "failing"] = "not asked"
        self._logged_at: dict[Cause, float] = {}

    async def attempt(self, request: Request, remembered: Wishes) -> Attempt:
        started = time.perf_counter()
        try:
            answer, failure = await self._guarded(request, remembered), None
        except ModelError as error:
            answer, failure = Answer(outcome="failed", warnings=[str(error)]), error
        return Attempt(answer, time.perf_counter() - started, failure)

    async def raw(self, request: Request) -> Answer:
        """What the model says without guards. An item that the catalog lacks has no id."""
        await self.users.meet(request, listens=False)
        if self.target.model.memory:
            # Or it would remember what the guards withhold.
            request = with_user(request, id=None)
        answer = await self._in_time(self.target.ask_model(request))
        return answer.model_copy(update={"items": self.items_in(answer, request)})

    def items_in(self, answer: Answer, request: Request) -> list[Item]:
        return Case(self.kit, request).items(answer, request)

    async def held_to_rules(self, answer: Answer, request: Request, remembered: Wishes) -> Answer:
        """For a list that was made elsewhere. Two lists within a quota can mix to one beyond it."""

        async def given(_: Request) -> Answer:
            return answer

        guards = [guard for guard in self.target.guards if guard.stage == Stage.CONSTRAINTS]
        return await Pipeline(guards, self.kit, given)(request, remembered)

    async def _guarded(self, request: Request, remembered: Wishes) -> Answer:
        try:
            answer = await self._in_time(self.target.pipeline(request, remembered))
        except ModelError as failure:
            if self._fallback is None or request.intent != "recommend":
                raise
            answer = await self._fallback(request, remembered)
            return _warning(answer, str(failure)).model_copy(update={"fallback": True})
        is_ignored = remembered and not self.users.applies_memory
        return _warning(answer, NOT_APPLIED) if is_ignored else answer

    async def _in_time(self, work: Awaitable[Answer]) -> Answer:
        retried: list[CallError] = []
        RETRIED.set(retried)
        try:
            async with asyncio.timeout(deadline := self._deadline):
                answer = await work
        except TimeoutError:
            last = f" The last attempt failed: {retried[-1]}" if retried else ""
            raise self._failure("deadline", f"serve.deadline is {deadline:g} s.{last}") from None
        except (CallError, RunStoppedError) as error:
            raise self._failure("error", str(error)) from None
        except StorageError:
            raise
        except InputError as error:
            raise self._failure("prompt", str(error)) from None
        self.model_status = "ok"
        return answer

    def _failure(self, cause: Cause, details: str) -> ModelError:
        if cause != "prompt":
            self.model_status = "failing"
        self._metrics.failures.labels(cause).inc()
        now, last = time.monotonic(), self._logged_at.get(cause)
        if last is None or now - last > _SECONDS_BETWEEN_LOGS:
            self._logged_at[cause] = now
            _log.warning("%s (%s)", _TOLD[cause], printable(details))
        return ModelError(cause)


@asynccontextmanager
async def open_arm(
    target: GuardedTarget, data: Dataset, database: Database, aside: Aside, metrics: Metrics
) -> AsyncIterator[Arm]:
    async with connect(target, data, runner=SharedRunner):
        fallback = await fallback_for(target.pipeline)
        yield Arm(target, Users(target, fallback, database, aside), fallback, metrics)


def _warning(answer: Answer, warning: str) -> Answer:
    return answer.model_copy(update={"warnings": [warning, *answer.warnings]})
