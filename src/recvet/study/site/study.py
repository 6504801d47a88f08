"""The running study behind the pages. It knows nothing of HTTP."""

import asyncio
import logging
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import partial
from typing import Literal

from recvet.config.loading import Setup
from recvet.core.errors import RecvetError
from recvet.data.dataset import Dataset
from recvet.data.memory.database import Aside
from recvet.data.memory.sqlite import SqliteDatabase
from recvet.report.wording import printable
from recvet.study.design import Design, design_of, wording_of
from recvet.study.site.dealing import Dealer
from recvet.study.site.records import Participant
from recvet.study.site.register import STUDY, Register, id_of, withdrawal_code
from recvet.study.site.search import TitleSearch
from recvet.study.sources import inventory_for, open_sources

USUAL_FILE = "recvet-study.db"

_SECONDS_BEFORE_A_WAITING_PAGE = 2
_TRIES = 3
_log = logging.getLogger(__package__)


class Study:
    def __init__(
        self, design: Design, register: Register, aside: Aside, search: TitleSearch, dealer: Dealer
    ) -> None:
        self.design, self.search, self.name = design, search, register.name
        self.notices: list[str] = []
        self._register, self._aside, self._dealer = register, aside, dealer
        self._dealing: dict[str, asyncio.Task[bool]] = {}
        self._tries: Counter[str] = Counter()

    async def enrol(self) -> str:
        """Gives the token by which a browser is known again."""
        token = secrets.token_urlsafe(24)
        await self._aside(partial(self._register.enrol, id_of(withdrawal_code(token))))
        return token

    async def find(self, token: str) -> Participant | None:
        return await self._aside(partial(self._register.find, id_of(withdrawal_code(token))))

    async def everyone(self) -> list[Participant]:
        return await self._aside(self._register.everyone)

    async def is_full(self) -> bool:
        return await self._aside(self._register.turns) >= self.design.max_participants

    async def change(self, participant: Participant, edit: Callable[[Participant], None]) -> None:
        await self._aside(partial(self._register.change, participant.id, edit))

    async def confirm(self, participant: Participant) -> None:
        most = self.design.max_participants
        await self._aside(partial(self._register.give_turn, participant.id, most))

    async def deal(self, participant: Participant) -> Literal["ready", "waiting", "failed"]:
        """It goes on if the tab is closed. After a failure, the next call starts it anew."""
        if (work := self._dealing.get(participant.id)) is None:
            work = self._dealing[participant.id] = asyncio.create_task(self._deal(participant))
        await asyncio.wait([work], timeout=_SECONDS_BEFORE_A_WAITING_PAGE)
        if not work.done():
            return "waiting"
        self._dealing.pop(participant.id, None)
        return "ready" if work.cancelled() or work.result() else "failed"

    async def withdraw(self, code: str) -> bool:
        if work := self._dealing.pop(id_of(code), None):
            work.cancel()
        return await self._aside(partial(self._register.withdraw, id_of(code)))

    def stop(self) -> None:
        for work in self._dealing.values():
            work.cancel()

    async def _deal(self, participant: Participant) -> bool:
        self._tries[participant.id] += 1
        try:
            picks = await self._dealer(
                participant, is_last_try=self._tries[participant.id] >= _TRIES
            )
            await self.change(participant, lambda stored: stored.offer(picks))
        except RecvetError as error:
            _log.warning("A participant got no picks, and may try again: %s", printable(str(error)))
            return False
        return True


@asynccontextmanager
async def open_study(setup: Setup, data: Dataset) -> AsyncIterator[Study]:
    design, inventory = design_of(setup), inventory_for(setup, data)
    async with AsyncExitStack() as stack:
        sources = await stack.enter_async_context(open_sources(setup, design, data, inventory))
        dealer = Dealer(design, sources, inventory, wording_of(setup), setup.config.seed)
        path = design.database or setup.folder / USUAL_FILE
        database = stack.enter_context(closing(SqliteDatabase(path, STUDY)))
        aside = stack.enter_context(closing(Aside()))
        study = Study(design, Register(database), aside, TitleSearch(inventory), dealer)
        stack.callback(study.stop)
        study.notices += [*data.notices, *sources.notices, *dealer.notices()]
        yield study
