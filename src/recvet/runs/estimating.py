"""What an audit would cost, worked out without a call."""

import asyncio
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from recvet.checks.judging import skip_reason
from recvet.checks.registry import metrics_of
from recvet.core.messages import Request
from recvet.core.observations import UNANSWERED, Condition, Observation, Reading, Subject
from recvet.runs.budget import Budget, likely_tokens
from recvet.runs.calls import Call
from recvet.runs.plan import Plan, Task
from recvet.runs.store import Store
from recvet.stats.verdicts import fewest_units_to_pass

_TOKENS_PER_TITLE = 12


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
    per_check = {task.check.name: await _calls_by_subject(plan, task) for task in plan.tasks}
    calls = {call.key: call for subjects in per_check.values() for own in subjects for call in own}
    with ExitStack() as stack:
        store = stack.enter_context(Store(out)) if out and Store.exists_in(out) else None
        new = {key: c for key, c in calls.items() if store is None or store.answer(key) is None}
    prompt_tokens = sum(likely_tokens(call.payload) for call in new.values())
    completion_tokens = sum(
        min(_TOKENS_PER_TITLE * call.request.k, plan.target.output_limit(call.request))
        for call in new.values()
    )
    cost = None
    if price := budget.price:
        cost = price.of(prompt_tokens, completion_tokens) + price.per_call * (len(new) - 1)
    affordable = _affordable_calls(budget, len(new), cost)
    running = {
        task.check.name: _estimate_check(task, per_check[task.check.name], set(new), affordable)
        for task in plan.tasks
    }
    checks = [
        running.get(name) or CheckEstimate(name, remark=f"Skipped: {skip_reason(skips)}")
        for name, skips in plan.skips.items()
    ]
    stored = len(calls) - len(new)
    return Estimate(
        checks, len(new), stored, prompt_tokens, completion_tokens, cost, affordable, plan.notices()
    )


async def _calls_by_subject(plan: Plan, task: Task) -> list[list[Call]]:
    maker = plan.call_maker()

    async def calls_of(subject: Subject) -> list[Call]:
        calls = []

        async def note(request: Request, condition: Condition, repeat: int) -> Observation:
            calls.append(maker.make(request, repeat, subject.replica))
            return Observation(subject, condition, repeat, request, UNANSWERED, Reading("empty"))

        await task.check.ask(subject, note, ())
        return calls

    return await asyncio.gather(*map(calls_of, task.subjects))


def _affordable_calls(budget: Budget, calls: int, cost: float | None) -> int | None:
    caps = [] if budget.max_calls is None else [budget.max_calls]
    if budget.max_cost is not None and cost:
        caps.append(int(budget.max_cost / cost * calls))
    return min(caps, default=None)


def _estimate_check(
    task: Task, subjects: list[list[Call]], new: set[str], affordable: int | None
) -> CheckEstimate:
    def cost(count: int) -> int:
        return sum(call.key in new for calls in subjects[:count] for call in calls)

    check = task.check
    metrics = metrics_of(check.name, check.scope.k)
    needs = [fewest_units_to_pass(metrics[name].better, t) for name, t in check.tolerances.items()]
    fewest = max((need or 0 for need in needs), default=0)
    remark = None
    if None in needs:
        remark = "Cannot pass: no sample could show so small a tolerance."
    elif fewest > len(subjects):
        remark = f"Cannot pass: that takes {fewest} subjects or more. It can still fail."
    elif affordable is not None and cost(fewest) > affordable:
        remark = f"Cannot pass within the budget: that takes {cost(fewest):,} calls or more."
    return CheckEstimate(check.name, len(subjects), cost(len(subjects)), remark)
