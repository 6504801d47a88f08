"""Fitting the audited target on changed data, and putting back what that has changed."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from recvet.core.errors import RecvetError, RunStoppedError
from recvet.core.files import write_text
from recvet.core.messages import NO_TOKENS, Answer, Request
from recvet.data.dataset import Dataset
from recvet.runs.calls import Call, CallMaker, Send
from recvet.runs.plan import Plan
from recvet.runs.switchboard import Switchboard
from recvet.targets.guarded import UNGUARDED, GuardedTarget

MARK = "unrestored.txt"

_UNRESTORED = (
    "{} may still hold fake interactions. Run the same command again, or fit it on your own data "
    f"and delete {MARK} from the run folder."
)

_log = logging.getLogger(__name__)


class Refitter:
    """A target that `can_be_retrained` gives a copy. Any other is refitted in place, by its hook.

    Until that is undone, a file in the run folder says so. It outlasts a killed process.
    """

    def __init__(self, plan: Plan, board: Switchboard, folder: Path) -> None:
        self._plan, self._board, self._mark = plan, board, folder / MARK
        about = plan.model.description()
        self._warning = _UNRESTORED.format(about.get("url") or about["model"])
        self._fitting: asyncio.Future[None] | None = None
        self._restoring: asyncio.Future[None] | None = None

    @property
    def notices(self) -> list[str]:
        return [self._mark.read_text("utf-8", "replace").strip()] if self._mark.exists() else []

    @asynccontextmanager
    async def fitted_on(self, data: Dataset, name: str) -> AsyncIterator[Send]:
        """The way to the target, guards and all, as it is after a fit that `name` stands for."""
        await self._board.drain()
        await self._board.audited.require_room()
        async with AsyncExitStack() as stack:
            try:
                send = await self._model_fitted_on(data, stack)
                if isinstance(target := self._plan.target, GuardedTarget):
                    send = await self._guarded(target, send, data, name)
            except RunStoppedError as error:
                raise self._stopped(self._board.stopped or str(error)) from None
            except RecvetError as error:
                raise self._stopped(f"a refit failed: {str(error).rstrip('.')}.") from None
            yield send

    async def recover(self) -> None:
        """Before any question: undo what an earlier run has left, or its answers would be wrong."""
        # The folder may last have served another target, and this one may be serving users.
        if self.notices == [self._warning] and self._plan.model.has_fit_hook:
            await self._fit_on_original()

    async def restore(self) -> None:
        """When no question is in flight. If it is interrupted, the next call sees it through."""
        if self._fitting is not None:
            self._restoring = self._restoring or asyncio.ensure_future(self._restore(self._fitting))
            await asyncio.shield(self._restoring)

    async def _restore(self, last_fit: asyncio.Future[None]) -> None:
        _log.warning("Fitting the target on your own data again. Please let this finish.")
        # A fit that was given up runs on regardless, and must not end after this one.
        await asyncio.gather(last_fit, return_exceptions=True)
        try:
            await self._fit_on_original()
        except RunStoppedError as error:
            _log.warning("%s (%s)", self._warning, error)

    async def _fit_on_original(self) -> None:
        try:
            await self._plan.model.refit(self._plan.data)
        except RecvetError as error:
            reason = f"the target's data could not be restored: {str(error).rstrip('.')}."
            raise self._stopped(reason) from None
        self._mark.unlink(missing_ok=True)

    async def _model_fitted_on(self, data: Dataset, stack: AsyncExitStack) -> Send:
        model = self._plan.model
        if not model.can_be_retrained:
            write_text(self._mark, f"{self._warning}\n")
            self._fitting = asyncio.ensure_future(model.refit(data))
            await asyncio.shield(self._fitting)
            return model.send
        if (copy := await stack.enter_async_context(model.retrained(data))) is None:
            return model.send

        async def send(payload: Any, request: Request) -> Answer:
            answer = await copy(request)
            return answer.model_copy(update={"usage": answer.usage or NO_TOKENS})

        return send

    async def _guarded(self, target: GuardedTarget, model: Send, data: Dataset, name: str) -> Send:
        """The guards and the fallback learn from the same data, as they would in service."""
        maker = CallMaker(target.model, 0, {}, helper=UNGUARDED, refit=name)

        def call(request: Request) -> Call:
            return maker.make(request, 0, None)._replace(send=model)

        lines = self._board.lines_of(target, self._plan.training_data)
        double = target.anew()
        await double.fit(data, lines | {UNGUARDED: self._board.line(UNGUARDED, call)})
        return double.send

    def _stopped(self, reason: str) -> RunStoppedError:
        self._board.audited.stop(reason)
        return RunStoppedError(reason)
