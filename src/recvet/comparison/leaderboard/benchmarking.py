"""A benchmark, from its config to its leaderboard."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from recvet.comparison.leaderboard.cells import Cell, plan_cells, rehearse
from recvet.comparison.leaderboard.grid import Grid
from recvet.comparison.leaderboard.ledger import Ledger
from recvet.comparison.leaderboard.measuring import Measured, leading_metrics, measure, unmeasured
from recvet.comparison.leaderboard.ranking import rank
from recvet.comparison.leaderboard.results import Leaderboard
from recvet.comparison.loading import Stored
from recvet.config.loading import Setup
from recvet.core.errors import RecvetError
from recvet.core.files import make_folder
from recvet.core.findings import Results
from recvet.runs.auditing import Audit
from recvet.runs.budget import Budget
from recvet.runs.caps import Caps
from recvet.runs.concluding import conclude
from recvet.runs.plan import Plan
from recvet.runs.record import now
from recvet.runs.store import Store

Drive = Callable[[Cell, Audit], object]
"""Runs an audit to its end. Ctrl-C passes through it."""
MakeAudit = Callable[[Plan, Budget, Path], Audit]

_INTERRUPTED = "it was interrupted."
_NO_EARLY_STOP = "audit.early_stop is ignored: every target is asked about the same subjects."
_SCREEN = (
    "This is the quick screen, whose few subjects separate only very unlike targets. Name the "
    "checks with --checks."
)


class Benchmark:
    """The cells run one after another, so that none slows another down."""

    def __init__(self, setup: Setup, grid: Grid, caps: Caps, out: Path | None) -> None:
        self._setup, self._caps = setup, caps
        self._leads = leading_metrics(setup)
        self.cells = deque(plan_cells(grid, caps, out))
        self._is_interrupted = False

    def notices(self) -> list[str]:
        audit = self._setup.config.audit
        wants_to_stop = "early_stop" in audit.model_fields_set and audit.early_stop
        is_screen = any(cell.plan.is_screen for cell in self.cells)
        return [*([_NO_EARLY_STOP] * wants_to_stop), *([_SCREEN] * is_screen)]

    def run(self, drive: Drive, make_audit: MakeAudit | None = None) -> Leaderboard:
        """After Ctrl-C it makes no further call, and ranks what is stored."""
        notices = self.notices()
        self._make_audit = make_audit or partial(Audit, ask_more=True)
        if self._caps.has_calls_left:
            asyncio.run(rehearse(list(self.cells)))
        for folder in {cell.folder.parent for cell in self.cells}:
            make_folder(folder)
        by_dataset: dict[str, list[Measured]] = {}
        while self.cells:
            # A cell is let go once measured, and its fitted model with it.
            cell = self.cells.popleft()
            by_dataset.setdefault(cell.dataset, []).append(self._settle(cell, drive))
        boards = [rank(name, measured, self._leads) for name, measured in by_dataset.items()]
        return Leaderboard(
            recvet=version("recvet"),
            created=now(),
            complete=all(row.complete for board in boards for row in board.rows),
            notices=notices,
            boards=boards,
        )

    def _settle(self, cell: Cell, drive: Drive) -> Measured:
        try:
            if not cell.needs_calls:
                return self._read(cell)
            if not self._is_interrupted and self._caps.has_calls_left:
                return self._ask(cell, drive)
            if Store.exists_in(cell.folder) or not cell.plan.tasks:
                return self._replay(cell)
        except KeyboardInterrupt:
            if self._is_interrupted:
                raise
            self._is_interrupted = True
            return self._settle(cell, drive)
        except RecvetError as error:
            # What shows only in fitting or calling one target must not cost the others their turn.
            return unmeasured(cell, str(error))
        return unmeasured(cell, self._why_stopped)

    @property
    def _why_stopped(self) -> str:
        return _INTERRUPTED if self._is_interrupted else self._caps.calls_are_spent

    def _ask(self, cell: Cell, drive: Drive) -> Measured:
        ledger, budget = Ledger(cell.plan, cell.folder), self._caps.rest_for(cell.plan)
        budget.on_receipt = ledger.add
        is_first, audit = ledger.is_empty(), self._make_audit(cell.plan, budget, cell.folder)
        drive(cell, audit)
        results = _results_of(audit)
        if is_first and results.calls.reused:
            ledger.add(None)
        return measure(cell, Stored.load(cell.folder), results, self._leads)

    def _replay(self, cell: Cell) -> Measured:
        """Judge the stored answers, with no key, model or fitting."""
        audit = Audit(cell.plan, Caps(max_calls=0).rest_for(cell.plan), cell.folder)
        asyncio.run(audit.run())
        results = _results_of(audit)
        if results.stopped:
            results.stopped = self._why_stopped
        return measure(cell, Stored.load(cell.folder), results, self._leads)

    def _read(self, cell: Cell) -> Measured:
        stored = Stored.load(cell.folder)
        wanted = {task.check.name: task.check.tolerances for task in cell.plan.tasks}
        if any(check.tolerances != wanted[name] for name, check in stored.checks.items()):
            return self._replay(cell)
        results = Results.model_validate(conclude(stored.run, cell.folder).to_dict())
        return measure(cell, stored, results, self._leads)


def _results_of(audit: Audit) -> Results:
    assert audit.result is not None
    return Results.model_validate(audit.result.to_dict())
