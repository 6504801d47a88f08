"""A live audit, from its plan to its reports."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from recvet.core.errors import RunStoppedError
from recvet.core.findings import Calls
from recvet.report.result import Result
from recvet.runs.budget import Budget
from recvet.runs.collecting import Collector, OnProgress
from recvet.runs.concluding import conclude
from recvet.runs.estimating import costs_of_a_pass
from recvet.runs.plan import Plan
from recvet.runs.record import Record, Run
from recvet.runs.refitting import Refitter
from recvet.runs.runner import Memory, Runner
from recvet.runs.store import Store
from recvet.runs.studying import Study
from recvet.runs.switchboard import Switchboard
from recvet.targets.base import Target

_REJUDGED = (
    "Only tolerances changed, so the stored answers were judged again, with no call. To ask more "
    "about what is now unsettled, add --ask-more."
)
_REUSED = (
    "{:,} stored answer(s) were reused. If the model or data behind the target has changed since, "
    "change its `version`."
)
_NEW_CODE = (
    "The function's code, or a value that it refers to, differs from the last run's, so that "
    "run's answers were not reused."
)


class Audit:
    """If `run` is cancelled, it still writes a partial report, and leaves it in `result`."""

    whereabouts = ""
    """Which machines answer, if there is a choice."""

    def __init__(self, plan: Plan, budget: Budget, out: Path, *, ask_more: bool = False) -> None:
        self._plan, self.budget, self._out, self._ask_more = plan, budget, out, ask_more
        self.result: Result | None = None
        self.asked: Run | None = None
        plan.target.is_audited = True
        for name, helper in plan.helpers.items():
            budget.admit_helper(name, helper.config.price)

    async def run(self, on_progress: OnProgress = lambda *_: None) -> Result:
        async with AsyncExitStack() as stack:
            for target in self._plan.targets.values():
                if self.budget.caps_tokens:
                    target.enforce_output_limit()
                # Judging stored answers takes no key, server or model.
                if self.budget.max_calls != 0:
                    await target.open()
                    stack.push_async_callback(target.close)
            store = stack.enter_context(Store(self._out))
            record, last = self._plan.record(), store.record()
            if last is not None and last.design == record.design:
                # Judging stored answers makes no fit, which would say these again.
                record.cautions = last.cautions
            if self._plan.is_screen:
                record.costs_of_a_pass = await costs_of_a_pass(self._plan)
            if last is not None and self._only_tolerances_changed(record, last):
                return self._finish(store, self._rejudged(store.load_run(last), record))
            return await self._collect(store, _noting_new_code(record, last), on_progress)

    def _only_tolerances_changed(self, record: Record, last: Record) -> bool:
        is_same_design = last.design == record.design and last.stopped is None
        return is_same_design and last.asked_under != record.asked_under and not self._ask_more

    def _rejudged(self, last: Run, record: Record) -> Run:
        keys = {o.key: o.failed for answers in last.observations.values() for o in answers}
        failed = sum(keys.values())
        changes = {
            "asked_under": last.record.asked_under,
            "notices": [_REJUDGED, *record.notices],
            "calls": Calls(reused=len(keys) - failed, failed=failed),
            "usage": self.budget.usage,
            "cost": self.budget.cost,
        }
        return replace(last, record=record.model_copy(update=changes))

    async def _collect(self, store: Store, record: Record, on_progress: OnProgress) -> Result:
        plan = self._plan
        runner = Switchboard(plan.targets, self._memory(store), self.budget, self._runner)
        refitter = Refitter(plan, runner, self._out)
        collectors = {
            task.check.name: Collector(plan, task, runner, on_progress)
            for task in plan.tasks
            if not task.refits
        }
        studies = {
            task.check.name: Study(plan, task, runner, refitter.fitted_on, on_progress)
            for task in plan.tasks
            if task.refits
        }

        def finish(stopped: str | None) -> Result:
            reused = runner.audited.reused if plan.target.has_own_data else 0
            notices = [_REUSED.format(reused), *record.notices] if reused else record.notices
            spending = {
                "notices": [*refitter.notices, *notices],
                "stopped": stopped,
                "calls": runner.calls,
                "usage": self.budget.usage,
                "cost": self.budget.cost,
                "latency": _latency(runner.audited.latencies),
            }
            observations = {name: c.observations() for name, c in (collectors | studies).items()}
            return self._finish(
                store, Run(record.model_copy(update=spending), plan.scope, observations)
            )

        tasks: list[asyncio.Task[None]] = []
        try:
            with suppress(RunStoppedError):
                if plan.tasks and self.budget.max_calls != 0:
                    await refitter.recover()
                    await runner.fit(plan.training_data)
                    record.notices += [n for n in plan.target.notices if n not in record.notices]
                    record.cautions = plan.cautions()
                    await self._before_asking(runner)
                for name, collector in collectors.items():
                    asking = collector.collect(early_stop=self._stops_early(name))
                    tasks.append(asyncio.create_task(asking))
                await asyncio.gather(*tasks)
                # Last, and one by one: a refit may change the target that all checks ask.
                for study in studies.values():
                    await study.run()
            await runner.drain()
            await refitter.restore()
        except BaseException as error:
            for task in tasks:
                task.cancel()
            await runner.abandon()
            await refitter.restore()
            if isinstance(error, asyncio.CancelledError | KeyboardInterrupt):
                finish("it was interrupted.")
            raise
        return finish(runner.stopped)

    def _memory(self, store: Store) -> Memory:
        return store

    def _runner(self, target: Target, store: Memory, budget: Budget) -> Runner:
        return Runner(target, store, budget)

    async def _before_asking(self, runner: Switchboard) -> None:
        """The target is fitted, and no check has begun."""

    def _stops_early(self, check: str) -> bool:
        return self._plan.setup.config.audit.early_stop

    def _finish(self, store: Store, run: Run) -> Result:
        store.save_run(run)
        self.asked = run
        self.result = conclude(run, self._out)
        return self.result


def _noting_new_code(record: Record, last: Record | None) -> Record:
    """A value that differs in every process would otherwise thwart resuming without a word."""
    old, new = last and last.target.get("code"), record.target.get("code")
    if old and new and old != new:
        return record.model_copy(update={"notices": [_NEW_CODE, *record.notices]})
    return record


def _latency(seconds: list[float]) -> dict[str, float]:
    if not seconds:
        return {}
    median, p95 = np.quantile(seconds, [0.5, 0.95]).round(4)
    return {"median_seconds": float(median), "p95_seconds": float(p95)}
