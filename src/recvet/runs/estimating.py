"""What an audit would cost, worked out without a call."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from recvet.checks.base import Check
from recvet.checks.judging import rounded_up, skip_reason
from recvet.checks.registry import metrics_of
from recvet.runs.budget import Budget
from recvet.runs.calls import Call
from recvet.runs.listing import list_calls, whole_bill
from recvet.runs.plan import Plan, Task
from recvet.runs.store import Store
from recvet.stats.verdicts import fewest_units_to_pass

_SAMPLED_SUBJECTS = 8


@dataclass(frozen=True)
class CheckEstimate:
    name: str
    subjects: int = 0
    calls: int = 0
    remark: str | None = None


@dataclass(frozen=True)
class Estimate:
    """The most that the audit asks. Shared calls count once, and stored ones not at all."""

    checks: list[CheckEstimate]
    calls: int
    stored: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    affordable_calls: int | None
    notices: list[str]


async def estimate(plan: Plan, budget: Budget, out: Path | None) -> Estimate:
    with ExitStack() as stack:
        store = stack.enter_context(Store(out)) if out and Store.exists_in(out) else None
        listing = await list_calls(plan, store)
    new = listing.unanswered()
    bill = await whole_bill(new.values(), plan)
    affordable = _affordable_calls(budget, bill.calls, bill.cost)
    each = plan.target.most_llm_calls if plan.is_guarded else 1
    running = {
        task.check.name: _estimate_check(
            task, listing.by_check[task.check.name], set(new), affordable, each
        )
        for task in plan.tasks
    }
    checks = [
        running.get(name) or CheckEstimate(name, remark=f"Skipped: {skip_reason(skips)}")
        for name, skips in plan.skips.items()
    ]
    return Estimate(
        checks,
        bill.calls,
        len(listing.stored),
        bill.prompt_tokens,
        bill.completion_tokens,
        bill.cost,
        affordable,
        plan.notices(),
    )


def _affordable_calls(budget: Budget, calls: int, cost: float | None) -> int | None:
    caps = [] if budget.max_calls is None else [budget.max_calls]
    if budget.max_cost is not None and cost:
        caps.append(int(budget.max_cost / cost * calls))
    return min(caps, default=None)


def _estimate_check(
    task: Task, subjects: list[list[Call]], new: set[str], affordable: int | None, each: int
) -> CheckEstimate:
    """`each` is the most calls that guards make of one request."""

    def cost(count: int) -> int:
        asked = (call for calls in subjects[:count] for call in calls if call.key in new)
        return sum(1 if call.helper else each for call in asked)

    check = task.check
    fewest, remark = _fewest_subjects_to_pass(check), None
    if fewest is None:
        remark = "Cannot pass: no sample could show so small a tolerance."
    elif fewest > len(subjects):
        remark = f"Cannot pass: that takes {fewest} subjects or more. It can still fail."
    elif affordable is not None and cost(fewest) > affordable:
        remark = f"Cannot pass within the budget: that takes {cost(fewest):,} calls or more."
    return CheckEstimate(check.name, len(subjects), cost(len(subjects)), remark)


async def costs_of_a_pass(screen: Plan) -> dict[str, int]:
    """The fewest calls in which each of a screen's checks could pass, with its full settings."""
    if not screen.tasks:
        return {}
    plan = screen.in_full(_SAMPLED_SUBJECTS)
    listing = await list_calls(plan, None)
    return {
        task.check.name: rounded_up(fewest * fmean(map(len, listing.by_check[task.check.name])))
        for task in plan.tasks
        if (fewest := _fewest_subjects_to_pass(task.check))
    }


def _fewest_subjects_to_pass(check: Check) -> int | None:
    """0 for a check without a tolerance, and None if no number would do."""
    metrics = metrics_of(check.name, check.scope.k)
    needs = [fewest_units_to_pass(metrics[name].better, t) for name, t in check.tolerances.items()]
    return None if None in needs else max(filter(None, needs), default=0)
