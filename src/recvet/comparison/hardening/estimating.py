"""What hardening could cost, worked out without a call."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from recvet.comparison.hardening.confirming import FOLDER
from recvet.comparison.hardening.planning import Planner
from recvet.comparison.hardening.remedies import Toolbox, in_order, remedies_for
from recvet.comparison.hardening.searching import AS_CONFIGURED, Reserve
from recvet.comparison.hardening.timing import TIMES_AS_MANY, Stopwatch
from recvet.runs.budget import Budget
from recvet.runs.caps import Caps
from recvet.runs.estimating import Estimate, estimate
from recvet.runs.listing import whole_bill
from recvet.runs.plan import Plan

_MOST_KEPT_BACK = 0.75
_GROWING_TRIALS = 3


@dataclass(frozen=True)
class Step:
    """The most that some audits ask, with their timed requests."""

    name: str
    calls: int
    cost: float | None
    remarks: tuple[str, ...] = ()


class Forecast:
    """It supposes that every guard that could mend a check is tried, and chosen."""

    def __init__(self, planner: Planner, toolbox: Toolbox, out: Path | None) -> None:
        self._planner, self._toolbox, self._out = planner, toolbox, out
        self._config = planner.setup.config.harden
        self._first = planner.trial(toolbox.tables([]))

    @property
    def guards(self) -> list[str]:
        toolbox = self._toolbox
        relevant = remedies_for(task.check.name for task in self._first.tasks)
        return in_order((relevant | toolbox.named | toolbox.required) & toolbox.usable)

    def steps(self) -> list[Step]:
        confirming, timed = self._confirming(), self._config.timed_requests
        first = self._step("search: as configured", self._first, f"search/{AS_CONFIGURED}", timed)
        if not self.guards:
            return [first, *confirming]
        free = len(set(self.guards) - self._toolbox.required)
        count = min(self._config.trials - 1, 2**free, _GROWING_TRIALS + 2 * free)
        one = self._step("", self._planner.trial(self._toolbox.tables(self.guards)), None, timed)
        cost = None if one.cost is None else count * one.cost
        return [
            first,
            Step(f"search: up to {count} trial(s)", count * one.calls, cost),
            *confirming,
        ]

    def reserve(self, caps: Caps) -> Reserve:
        """All that confirming could take, but never so much that nothing is left to search with."""
        if not caps.max_calls and not caps.max_cost:
            return Reserve()
        steps = self._confirming()
        calls, costs = sum(step.calls for step in steps), [step.cost for step in steps]
        most_cost = _MOST_KEPT_BACK * (caps.max_cost or 0)
        return Reserve(
            min(calls, int(_MOST_KEPT_BACK * (caps.max_calls or 0))),
            most_cost if None in costs else min(sum(filter(None, costs)), most_cost),
        )

    def _confirming(self) -> list[Step]:
        planner, timed = self._planner, TIMES_AS_MANY * self._config.timed_requests
        before = self._step("confirmation: before", planner.before(), f"{FOLDER}/before", timed)
        plan = planner.after(self._toolbox.tables(self.guards))
        return [before, self._step("confirmation: after", plan, f"{FOLDER}/after", timed)]

    def _step(self, name: str, plan: Plan, place: str | None, timed: int) -> Step:
        folder = self._out / place if self._out and place else None
        found = asyncio.run(estimate(plan, Budget(None, None, None), folder))
        watch = Stopwatch(plan, folder or Path(), timed)
        timing = asyncio.run(whole_bill([] if folder and watch.saved() else watch.calls, plan))
        each = 1 if plan.is_guarded else max(plan.target.most_llm_calls, 1)
        cost = None if found.cost is None or timing.cost is None else found.cost + timing.cost
        return Step(name, each * (found.calls + timing.calls), cost, _remarks(found))


def _remarks(found: Estimate) -> tuple[str, ...]:
    return tuple(f"{check.name}: {check.remark}" for check in found.checks if check.remark)
