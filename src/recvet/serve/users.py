"""What the service holds of each user, and how it is deleted."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from typing import Literal, Protocol, TypeVar

from recvet.core.errors import CallError, InputError, RunStoppedError
from recvet.core.hashing import digest
from recvet.core.messages import Request
from recvet.data.memory.database import Aside, Database
from recvet.data.memory.memory import Memory
from recvet.guards.pipeline import Pipeline
from recvet.reading.discretion.identity import Blinder
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Wishes
from recvet.recommenders.agent.agent import Agent
from recvet.recommenders.agent.listening import Listener
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.prompted.erasing import Erasing
from recvet.serve.errors import HttpError
from recvet.targets.builtin import BuiltinTarget
from recvet.targets.guarded import GuardedTarget
from recvet.targets.trained import TrainedTarget

_T = TypeVar("_T")
AtTarget = Literal["deleted", "keeps nothing", "offers no deletion"]

_NO_MEMORY = "A memory needs data.catalog, and a language pack with a [wishes] table."


class _Holder(Protocol):
    """Anything that looks up a history by the user's id."""

    inventory: Inventory

    def forget(self, user: str) -> None: ...


class Users:
    """`target` is fitted."""

    def __init__(
        self, target: GuardedTarget, fallback: Pipeline | None, database: Database, aside: Aside
    ) -> None:
        self._pipelines = [target.pipeline, *([fallback] if fallback else [])]
        self._target, self._database, self._aside = target, database, aside
        self._setup, training = target.pipeline.kit.setup, target.pipeline.kit.training
        self._under_way: defaultdict[str, set[asyncio.Future[None]]] = defaultdict(set)
        self._memory: Memory | None = None
        self._listening: tuple[Listener, Blinder] | None = None
        builtin = target.model.model if isinstance(target.model, BuiltinTarget) else None
        self._holders: list[_Holder] = [builtin] if builtin else []
        if isinstance(target.model, TrainedTarget):
            self._holders.append(target.model.model)
        if training is not None:
            self._holders.append(target.pipeline.kit.retriever)
        self.applies_memory = isinstance(builtin, Agent) or any(
            guard.name == "constraints" for guard in target.guards
        )
        if isinstance(builtin, Agent):
            memory = Memory(builtin.wish_reader, database, builtin.settings.memory_size)
            builtin.borrow(memory, aside)
            self._memory = memory.under(target.alias)
        elif training is not None and self._setup.pack.wishes is not None:
            self._keep_own_memory(training)
        elif self._setup.config.serve.remember:
            raise InputError(f"{self._setup.origin} sets serve.remember. {_NO_MEMORY}")

    async def in_memory(self, work: Callable[[Memory], _T]) -> _T:
        if self._memory is None:
            raise HttpError(409, "no_memory", _NO_MEMORY)
        return await self._aside(partial(work, self._memory))

    @contextmanager
    def serving(self, user: str | None) -> Iterator[None]:
        """A deletion waits for the user's open requests, which could still write."""
        done, key = asyncio.get_running_loop().create_future(), user or ""
        self._under_way[key].add(done)
        try:
            yield
        finally:
            done.set_result(None)
            self._under_way[key].remove(done)
            if not self._under_way[key]:
                del self._under_way[key]

    async def meet(self, request: Request, *, listens: bool = True) -> Wishes:
        """Gives the user's standing wishes. A failure is raised: none may be ignored."""
        ids = [person.id for person in (request.user, *(request.group or ())) if person.id]
        if not ids:
            return Wishes()
        in_data = list(filter(self._is_in_data, ids))
        forgotten, wishes = await self._aside(partial(self._look_up, request, in_data, listens))
        for user in forgotten:
            for holder in self._holders:
                holder.forget(user)
        return wishes

    async def is_stored(self, user: str) -> bool:
        """Whether the database holds anything of them."""
        return await self._aside(lambda: any(map(self._has_rows, {user, self._target.alias(user)})))

    async def forget(self, user: str) -> AtTarget:
        if open_requests := self._under_way.get(user):
            await asyncio.wait(open_requests)
        # Further in than `redact`, they are known by a pseudonym.
        names = dict.fromkeys([user, self._target.alias(user)])
        await self._aside(partial(self._delete, user, self._is_in_data(user)))
        for pipeline, name in product(self._pipelines, names):
            await pipeline.forget(name)
        model = self._target.model
        if not model.can_forget:
            return "keeps nothing" if model.memory is False else "offers no deletion"
        try:
            async with asyncio.timeout(model.config.timeout):
                for name in names:
                    await model.forget(name)
        except (CallError, RunStoppedError, TimeoutError):
            told = "The user is deleted here, but the target failed to delete them. Try again."
            raise HttpError(502, "target_kept_user", told) from None
        return "deleted"

    def _keep_own_memory(self, inventory: Inventory) -> None:
        pack, config = self._setup.pack, self._setup.config.serve
        reader = WishReader(inventory.catalog, pack, inventory.reader, quotas=True)
        self._memory = Memory(reader, self._database, config.memory_size)
        if not config.remember:
            return
        if pack.agency is None or pack.prompting is None or pack.identity is None:
            raise InputError(
                "serve.remember needs [agency], [prompting] and [identity] in the language pack."
            )
        listener = Listener(pack.agency.memory, reader, Erasing(pack.prompting.dialogue))
        self._listening = listener, Blinder(pack.identity, inventory.catalog)

    def _is_in_data(self, user: str) -> bool:
        return any(holder.inventory.knows(user) for holder in self._holders)

    def _look_up(
        self, request: Request, in_data: list[str], listens: bool
    ) -> tuple[list[str], Wishes]:
        forgotten = list(filter(self._was_forgotten, in_data))
        if not ((user := request.user.id) and self._memory):
            return forgotten, Wishes()
        if listens and self._listening:
            listener, blinder = self._listening
            listener.listen(self._memory, user, blinder(request).request)
        return forgotten, self._memory.wishes(user)

    def _has_rows(self, name: str) -> bool:
        sql = 'SELECT 1 FROM entries WHERE "user" = ? UNION SELECT 1 FROM state WHERE owner = ?'
        with self._database.reading() as db:
            return any(db.execute(sql, [name, name]))

    def _was_forgotten(self, user: str) -> bool:
        with self._database.reading() as db:
            return any(db.execute("SELECT 1 FROM forgotten WHERE digest = ?", [digest(user)]))

    def _delete(self, user: str, is_in_data: bool) -> None:
        if is_in_data:
            # Other replicas hold their history too, and a restart reads it again.
            with self._database.writing(user) as db:
                sql = "INSERT INTO forgotten VALUES (?) ON CONFLICT DO NOTHING"
                db.execute(sql, [digest(user)])
        if self._memory:
            self._memory.forget(user)
            # What the agent was told before it stood behind `redact`.
            self._memory.under(str).forget(user)
