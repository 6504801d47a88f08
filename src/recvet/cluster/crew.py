"""The workers that answer for one target."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple, TypeVar

import ray
from ray.exceptions import RayActorError, RayTaskError

from recvet.cluster.joining import LOOK_EVERY_SECONDS, PATIENCE_SECONDS, Cluster
from recvet.cluster.worker import Recipe, Worker
from recvet.config.schema import TargetConfig
from recvet.core.errors import ClusterLostError, ResendError, RunStoppedError
from recvet.core.hashing import digest
from recvet.core.messages import Answer
from recvet.runs.calls import Call

Way = Callable[[Call], Awaitable[tuple[Answer, float]]]
"""It gives the seconds too."""

_T = TypeVar("_T")
_FATAL = "two workers died at the same call. See whether the target crashes or lacks memory."
_Actor: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Worker)


class _Member(NamedTuple):
    actor: Any
    places: asyncio.Semaphore


class Crew:
    """A subject's calls go to one worker. If that dies, its subjects move to the others."""

    def __init__(self, cluster: Cluster, config: TargetConfig, size: int) -> None:
        self._cluster, self._config, self.size = cluster, config, size
        self._members: dict[int, _Member] = {}
        self._resent: set[str] = set()
        # A concurrency that the user has set may protect something that all workers call.
        is_set = "concurrency" in config.model_fields_set
        self._places = asyncio.Semaphore(config.concurrency * (1 if is_set else size))

    async def start(self, recipe: Recipe) -> None:
        """Workers for which the cluster has no room are done without."""
        self._members = {
            number: _Member(_Actor.remote(), asyncio.Semaphore(self._config.concurrency))
            for number in range(self.size)
        }
        shipped = ray.put(recipe)
        await asyncio.gather(*(self._start(number, shipped) for number in list(self._members)))
        if not self._members:
            raise ClusterLostError(f"it started no worker within {PATIENCE_SECONDS} s")

    def dismiss(self) -> None:
        # Ray ends an actor with the last reference to it.
        self._members.clear()

    @asynccontextmanager
    async def way_for(self, call: Call) -> AsyncIterator[Way]:
        """To the subject's worker, once that has room."""
        subject = call.request.user.id or call.request.session or call.key
        while self._members:
            number = max(self._members, key=lambda number: digest(subject, number))
            async with self._members[number].places, self._places:
                if member := self._members.get(number):
                    yield partial(self._send, number, member.actor)
                    return
        raise ClusterLostError("every worker has died")

    async def _start(self, number: int, recipe: Any) -> None:
        actor = self._members[number].actor
        try:
            await asyncio.wait_for(self._awaited(actor.ping.remote()), PATIENCE_SECONDS)
            await self._awaited(actor.start.remote(recipe))
        except (TimeoutError, RayActorError):
            self._members.pop(number, None)

    async def _send(self, number: int, actor: Any, call: Call) -> tuple[Answer, float]:
        task: Awaitable[tuple[str, float]] = actor.send.remote(call.payload, call.request)
        try:
            answer, seconds = await self._awaited(task)
        except RayActorError:
            self._members.pop(number, None)
            if call.key in self._resent:
                raise RunStoppedError(_FATAL) from None
            self._resent.add(call.key)
            raise ResendError("its worker died") from None
        return Answer.model_validate_json(answer), seconds

    async def _awaited(self, task: Awaitable[_T]) -> _T:
        reply = asyncio.ensure_future(task)
        try:
            while not (await asyncio.wait([reply], timeout=LOOK_EVERY_SECONDS))[0]:
                self._cluster.require_alive()
            return reply.result()
        except RayTaskError as error:
            raise error.cause from None
        finally:
            reply.cancel()
