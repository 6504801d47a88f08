"""Running one audit of many, in an ordinary run folder, under caps that they all share."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from recvet.checks.accuracy.ranking import score_ndcg
from recvet.checks.samples import mean_by_unit
from recvet.comparison.hardening.remedies import in_order
from recvet.comparison.hardening.results import Audited
from recvet.comparison.hardening.sharing import SharedMemory
from recvet.comparison.hardening.standing import standings
from recvet.comparison.hardening.timing import Stopwatch
from recvet.comparison.loading import Stored
from recvet.comparison.outcomes import ACCURACY
from recvet.core.findings import Results
from recvet.report.result import Result
from recvet.runs.auditing import Audit
from recvet.runs.budget import Budget
from recvet.runs.caps import Caps
from recvet.runs.concluding import conclude
from recvet.runs.plan import Plan
from recvet.runs.record import Run
from recvet.runs.resuming import is_finished, last_run
from recvet.runs.store import Store
from recvet.runs.switchboard import Switchboard
from recvet.stats.betting import Sample

POOL = "calls"

Drive = Callable[[str, Audit], Result]
"""Runs an audit, which the text describes, to its end or to Ctrl-C."""


@dataclass(frozen=True)
class Staged:
    """`ndcg` holds each user's score, for pairing."""

    audited: Audited
    ndcg: Sample
    result: Result


class _StageAudit(Audit):
    def __init__(
        self, plan: Plan, budget: Budget, out: Path, pool: Store, watch: Stopwatch
    ) -> None:
        super().__init__(plan, budget, out, ask_more=True)
        self._pool, self._watch = pool, watch

    def _memory(self, store: Store) -> SharedMemory:
        self._shared = SharedMemory(self._plan, store, self._pool)
        return self._shared

    async def _before_asking(self, runner: Switchboard) -> None:
        if self._watch.saved() is None:
            with self._shared.switched_off():
                await self._watch.measure(runner, self.budget)

    def _stops_early(self, check: str) -> bool:
        return check != ACCURACY and super()._stops_early(check)


@dataclass(frozen=True)
class Stages:
    """`out` is where the report will lie, and `pool` the store that the audits share."""

    out: Path
    pool: Store
    caps: Caps
    drive: Drive

    def run(
        self, title: str, plan: Plan, folder: Path, timed: int, budget: Budget | None = None
    ) -> Staged:
        """A folder that holds all the answers is only read, with no key, model or fitting."""
        watch, last = Stopwatch(plan, folder, timed), last_run(folder)
        wanted = {task.check.name: task.check.tolerances for task in plan.tasks}
        if last and is_finished(plan, last) and last.asked_under == wanted and watch.saved():
            run = Stored.load(folder).run
            return self._staged(run, conclude(run, folder), watch)
        audit = _StageAudit(plan, budget or self.caps.rest_for(plan), folder, self.pool, watch)
        result = self.drive(title, audit)
        assert audit.asked is not None
        return self._staged(audit.asked, result, watch)

    def _staged(self, run: Run, result: Result, watch: Stopwatch) -> Staged:
        results = Results.model_validate(result.to_dict())
        ndcg = mean_by_unit(run.observations.get(ACCURACY, []), score_ndcg)
        audited = Audited(
            folder=Path(os.path.relpath(result.folder, self.out)).as_posix(),
            guards=in_order([table["kind"] for table in results.config["guards"]]),
            stopped=results.stopped,
            checks=standings(results),
            ndcg=ndcg.mean if ndcg else None,
            fallback_share=results.fallbacks.items,
            pace=watch.saved(),
        )
        return Staged(audited, ndcg, result)
