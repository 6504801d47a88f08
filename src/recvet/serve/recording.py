"""Writing the log behind the requests' backs, and keeping it within its retention period."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from functools import partial

from recvet.core.long_texts import aside_if_long, characters_in
from recvet.core.messages import HistoryItem, Item
from recvet.data.memory.database import Aside, StorageError
from recvet.guards.case import Case
from recvet.guards.kit import Kit
from recvet.serve.errors import FieldError, HttpError
from recvet.serve.metrics import Metrics
from recvet.serve.storage import open_log_database
from recvet.serve.traffic.design import Design, Side
from recvet.serve.traffic.incidents import Mark, marks_of_feedback
from recvet.serve.traffic.ledger import Ledger, Standing, expire_counted
from recvet.serve.traffic.log import Log
from recvet.serve.traffic.records import Exchange, Feedback
from recvet.serve.traffic.redacting import Redactor

A_DAY = 86_400

_MOST_WAITING = 10_000
_MOST_AT_ONCE = 500
_MOST_FEEDBACK = 500
_SECONDS_OF_GATHERING = 0.05
_SECONDS_BETWEEN_LOOKS = 1.0
_SECONDS_FOR_A_REPLICA = 0.25
_log = logging.getLogger(__package__)


class Recorder:
    """`standing` is the experiment's, as last read. No request fails because the log does."""

    def __init__(
        self, log: Log, ledger: Ledger | None, kit: Kit, aside: Aside, metrics: Metrics
    ) -> None:
        self._log, self._ledger, self._kit = log, ledger, kit
        self._aside, self._metrics = aside, metrics
        self._redactor = Redactor(kit, log.alias)
        self._exchanges: list[Exchange] = []
        self._marks: list[Mark] = []
        self._has_news, self._writing = asyncio.Event(), asyncio.Lock()
        self.standing: Standing | None = ledger.standing() if ledger else None
        self.is_failing = False

    async def record(self, exchange: Exchange, events: Mapping[str, Side] | None = None) -> None:
        """Each of the `events` counts for that side of the experiment."""
        if len(self._exchanges) >= _MOST_WAITING:
            self._metrics.unlogged.inc()
            return
        size = characters_in(exchange.request)
        kept = await aside_if_long(size, partial(self._redactor, exchange))
        self._exchanges.append(kept)
        self._marks += [Mark(event, kept.unit, side) for event, side in (events or {}).items()]
        self._has_news.set()

    async def take_feedback(self, answer_id: str, feedback: Feedback) -> None:
        """It is stored when this returns. The same feedback sent again changes nothing."""
        exchange, place = await self._shown(answer_id), None
        if feedback.item is not None:
            items = Case(self._kit, exchange.request).items(exchange.answer, exchange.request)
            place = self._place_of(feedback.item, items)
            feedback = feedback.model_copy(update={"item": items[place].id or items[place].title})
        feedback = self._redactor.feedback(feedback)
        if feedback in exchange.feedback:
            return
        if len(exchange.feedback) >= _MOST_FEEDBACK:
            raise FieldError("id", f"already has {_MOST_FEEDBACK} pieces of feedback", "over_limit")
        await self._aside(partial(self._log.add_feedback, answer_id, feedback))
        self._metrics.feedback.labels(feedback.event or "rating").inc()
        if self._ledger and exchange.experiment == self._ledger.name:
            self._marks += marks_of_feedback(self._ledger.design, exchange, feedback, place)
            await self.flush()

    async def holds(self, user: str) -> bool:
        await self.flush()
        return await self._aside(partial(self._log.holds, user))

    async def forget(self, user: str) -> None:
        await self.flush()
        await self._aside(partial(self._log.forget, user))

    async def stop_experiment(self, reason: str) -> None:
        assert self._ledger is not None
        async with self._writing:
            self._learn(await self._aside(partial(self._ledger.stop, reason)))

    async def flush(self) -> None:
        """What could not be written stays for the next time."""
        async with self._writing:
            self._has_news.clear()
            for _ in range(0, len(self._exchanges), _MOST_AT_ONCE):
                batch = self._exchanges[:_MOST_AT_ONCE]
                await self._aside(partial(self._log.add, batch))
                del self._exchanges[: len(batch)]
            if ledger := self._ledger:
                marks = list(self._marks)
                look = partial(ledger.count, marks) if marks else ledger.standing
                self._learn(await self._aside(look))
                del self._marks[: len(marks)]

    async def keep_writing(self) -> None:
        """It also looks when idle, since another replica may have stopped the experiment."""
        while True:
            try:
                await asyncio.wait_for(self._has_news.wait(), _SECONDS_BETWEEN_LOOKS)
                await asyncio.sleep(_SECONDS_OF_GATHERING)
            except TimeoutError:
                pass
            await self.try_to_flush()

    async def try_to_flush(self) -> None:
        try:
            await self.flush()
        except StorageError as error:
            if not self.is_failing:
                _log.warning("The log is behind, and any experiment is paused. %s", error)
            self.is_failing = True
        else:
            self.is_failing = False

    async def sweep(self) -> None:
        before = time.time() - self._kit.setup.config.serve.log_days * A_DAY
        while await self._aside(partial(self._log.expire_some, before)):
            pass
        is_running = self.standing is not None and not self.standing.stopped
        running = self._ledger.name if self._ledger and is_running else None
        await self._aside(partial(expire_counted, self._log.database, before, running))

    def _learn(self, standing: Standing) -> None:
        if standing.stopped and self.standing and not self.standing.stopped:
            _log.warning(
                "The experiment is stopped, and the control serves all. %s", standing.reason
            )
        self.standing = standing

    async def _shown(self, answer_id: str) -> Exchange:
        await self.flush()
        for pause in (0, _SECONDS_FOR_A_REPLICA):
            await asyncio.sleep(pause)
            if exchange := await self._aside(partial(self._log.shown, answer_id)):
                return exchange
        told = "The log has no answer with this id. It may have expired, or its user been deleted."
        raise HttpError(404, "no_answer", told, field="id")

    def _place_of(self, name: str, items: list[Item]) -> int:
        for field in ("id", "title"):
            if name in (names := [getattr(item, field) for item in items]):
                return names.index(name)
        meant = self._kit.reader.keys([HistoryItem(title=name)])
        for place, item in enumerate(items):
            if item.id in meant:
                return place
        raise FieldError("item", "must be the id or the title of an item in that answer")


@asynccontextmanager
async def open_recorder(
    kit: Kit, design: Design | None, metrics: Metrics
) -> AsyncIterator[Recorder]:
    # With threads of its own, so that a log that hangs leaves the memory alone.
    with closing(open_log_database(kit.setup)) as database, closing(Aside()) as aside:
        ledger = Ledger(database, design) if design else None
        recorder = Recorder(Log(database), ledger, kit, aside, metrics)
        writing = asyncio.create_task(recorder.keep_writing())
        try:
            yield recorder
        finally:
            writing.cancel()
            await recorder.try_to_flush()
