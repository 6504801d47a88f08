"""The recommender behind the routes. It knows nothing of HTTP but the status of a failure."""

import asyncio
import gc
import logging
import time
import uuid
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from typing import Literal

from recvet.config.loading import Setup
from recvet.core.errors import CallError, InputError, RunStoppedError
from recvet.core.messages import Answer, Item, Request, with_user
from recvet.data.dataset import Dataset
from recvet.guards.case import Case
from recvet.guards.pipeline import Pipeline
from recvet.memory.database import Aside, StorageError
from recvet.memory.state import StoredState
from recvet.report.wording import printable
from recvet.runs.live import RETRIED, SharedRunner, connect
from recvet.serve.errors import HttpError
from recvet.serve.fallback import fallback_for
from recvet.serve.limits import admitted
from recvet.serve.metrics import Metrics
from recvet.serve.storage import open_database
from recvet.serve.users import Users
from recvet.targets.base import Target
from recvet.targets.guarded import GuardedTarget
from recvet.targets.kinds import with_guards
from recvet.wishes.rules import Wishes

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
_SECONDS_BETWEEN_SWEEPS = 3600
_A_DAY = 86_400
_log = logging.getLogger(__package__)


class ModelError(HttpError):
    def __init__(self, cause: Cause) -> None:
        super().__init__(_STATUS[cause], f"model_{cause}", _TOLD[cause])


class Service:
    def __init__(self, target: GuardedTarget, users: Users, fallback: Pipeline | None) -> None:
        self.target, self.users, self._fallback = target, users, fallback
        self.kit, self.config = target.pipeline.kit, target.pipeline.kit.setup.config
        self.name: str = target.model.description()["model"] or "recvet"
        self.metrics = Metrics()
        self.model_status: Literal["not asked", "ok", "failing"] = "not asked"
        self._logged_at: dict[Cause, float] = {}

    async def recommend(self, request: Request) -> Answer:
        request = admitted(request, self.config)
        with self.users.serving(request.user.id):
            answer = await self._guarded(request, await self.users.meet(request))
        self.metrics.count_answer(answer)
        return answer.model_copy(update={"id": answer.id or uuid.uuid4().hex})

    async def raw(self, request: Request) -> Answer:
        """What the model says without guards. An item that the catalog lacks has no id."""
        request = admitted(request, self.config)
        await self.users.meet(request, listens=False)
        if self.target.model.memory:
            # Or it would remember what the guards withhold.
            request = with_user(request, id=None)
        answer = await self._in_time(self.target.ask_model(request))
        return answer.model_copy(update={"items": self.items_in(answer, request)})

    def items_in(self, answer: Answer, request: Request) -> list[Item]:
        return Case(self.kit, request).items(answer, request)

    async def check_database(self) -> None:
        await self.kit.state.get("", "health")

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
            async with asyncio.timeout(deadline := self.config.serve.deadline):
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
        self.metrics.failures.labels(cause).inc()
        now, last = time.monotonic(), self._logged_at.get(cause)
        if last is None or now - last > _SECONDS_BETWEEN_LOGS:
            self._logged_at[cause] = now
            _log.warning("%s (%s)", _TOLD[cause], printable(details))
        return ModelError(cause)


@asynccontextmanager
async def open_service(setup: Setup, model: Target, data: Dataset) -> AsyncIterator[Service]:
    target = with_guards(model, setup)
    async with AsyncExitStack() as stack:
        database = stack.enter_context(closing(open_database(setup, model)))
        aside = stack.enter_context(closing(Aside()))
        target.state = state = StoredState(database, aside, setup.config.serve.state_days * _A_DAY)
        await stack.enter_async_context(connect(target, data, runner=SharedRunner))
        stack.callback(asyncio.create_task(_keep_sweeping(state)).cancel)
        fallback = await fallback_for(target.pipeline)
        # Or now and then a request would wait while the catalog's objects are swept.
        gc.freeze()
        yield Service(target, Users(target, fallback, database, aside), fallback)


async def _keep_sweeping(state: StoredState) -> None:
    while True:
        with suppress(StorageError):
            await state.sweep()
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)


def _warning(answer: Answer, warning: str) -> Answer:
    return answer.model_copy(update={"warnings": [warning, *answer.warnings]})
