"""The calls that an audit would make if no check stopped early."""

import asyncio
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from recvet.config.schema import Price
from recvet.core.messages import Answer
from recvet.core.observations import UNANSWERED, Forget, Subject
from recvet.runs.asking import Asker
from recvet.runs.budget import likely_tokens
from recvet.runs.calls import Call
from recvet.runs.plan import Plan, Task
from recvet.runs.rehearsing import rehearse_guards
from recvet.runs.store import Store
from recvet.runs.studying import Study, no_refit
from recvet.targets.base import Target
from recvet.targets.guarded import UNGUARDED, GuardedTarget

_TOKENS_PER_TITLE = 12
_REHEARSED = 64


@dataclass(frozen=True)
class Listing:
    """`by_check` holds the calls about each subject, in the subjects' seeded order."""

    by_check: dict[str, list[list[Call]]]
    stored: set[str]

    def unanswered(self) -> dict[str, Call]:
        """By key, so that a call which checks share counts once."""
        calls = (call for subjects in self.by_check.values() for own in subjects for call in own)
        return {call.key: call for call in calls if call.key not in self.stored}


@dataclass(frozen=True)
class Bill:
    """`cost` is None without a price."""

    calls: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None


@dataclass(frozen=True)
class _Notebook:
    """Notes each call. It gives the stored answer where there is one, for a check to build on."""

    store: Store | None
    stored: set[str]
    calls: list[Call] = field(default_factory=list)

    async def answer(self, call: Call) -> Answer:
        self.calls.append(call)
        if self.store is None or (answer := self.store.answer(call.key)) is None:
            return UNANSWERED
        self.stored.add(call.key)
        return answer

    def has_answer(self, call: Call) -> bool:
        return True

    async def episode(self, steps: Sequence[Call | Forget]) -> list[Answer]:
        return [await self.answer(step) for step in steps if isinstance(step, Call)]


async def list_calls(plan: Plan, store: Store | None) -> Listing:
    maker = plan.call_maker()
    stored: set[str] = set()

    async def calls_of(task: Task, subject: Subject) -> list[Call]:
        notebook = _Notebook(store, stored)
        ask = Asker(subject, maker, notebook, plan.scope.reader, plan.judge_call_maker(task))
        await task.check.ask(subject, ask, ())
        return notebook.calls

    async def calls_by_subject(task: Task) -> list[list[Call]]:
        if not task.refits:
            return await asyncio.gather(*(calls_of(task, subject) for subject in task.subjects))
        await (study := Study(plan, task, _Notebook(store, stored), no_refit)).run()
        return list(study.calls.values())

    return Listing({task.check.name: await calls_by_subject(task) for task in plan.tasks}, stored)


def awaits_an_answer(call: Call) -> bool:
    """Whether the call only stands in for one that builds on an answer yet to come."""
    return str(UNANSWERED.text) in call.request.model_dump_json(exclude_defaults=True)


def likely_bill(calls: Collection[Call], target: Target, price: Price | None) -> Bill:
    prompt_tokens = sum(likely_tokens(call.payload) for call in calls)
    completion_tokens = sum(
        min(_TOKENS_PER_TITLE * call.request.k, target.output_limit(call.request)) for call in calls
    )
    cost = None
    if price:
        cost = price.of(prompt_tokens, completion_tokens) + price.per_call * (len(calls) - 1)
    return Bill(len(calls), prompt_tokens, completion_tokens, cost)


async def whole_bill(calls: Collection[Call], plan: Plan) -> Bill:
    """The audited target's calls and the judges', each at its own price."""
    if isinstance(plan.target, GuardedTarget):
        return await _guarded_bill(calls, plan, plan.target)
    return _priced(calls, plan, plan.target)


async def _guarded_bill(calls: Collection[Call], plan: Plan, target: GuardedTarget) -> Bill:
    """The guards change each request and may send it several times, so a sample is rehearsed."""
    own = sorted((call for call in calls if call.helper is None), key=lambda call: call.key)
    sample = [call.request for call in own[:_REHEARSED]]
    rehearsal = await rehearse_guards(plan, target.model, sample)
    judged = [call for call in calls if call.helper is not None]
    # The guards are calibrated once for the target as it is, and again for each refit.
    fits = len({None, *(call.refit for call in own)}) if own else 0
    fixed = _priced([*judged, *rehearsal.fitting * fits], plan, target.model)
    sampled = _priced(rehearsal.answering, plan, target.model)
    scale = len(own) / max(len(sample), 1)
    aside = sum(call.helper != UNGUARDED for call in rehearsal.answering)
    return Bill(
        fixed.calls + len(own) * target.most_llm_calls + math.ceil(scale * aside),
        fixed.prompt_tokens + round(scale * sampled.prompt_tokens),
        fixed.completion_tokens + round(scale * sampled.completion_tokens),
        None if fixed.cost is None or sampled.cost is None else fixed.cost + scale * sampled.cost,
    )


def _priced(calls: Collection[Call], plan: Plan, model: Target) -> Bill:
    bills = [
        likely_bill([call for call in calls if call.helper == name], target, target.config.price)
        for name, target in plan.targets.items()
    ]
    costs = [bill.cost for bill in bills if bill.cost is not None]
    # What a recommender will ask its LLM is not known beforehand.
    is_known = len(costs) == len(bills) and not model.callees
    return Bill(
        len(calls),
        sum(bill.prompt_tokens for bill in bills),
        sum(bill.completion_tokens for bill in bills),
        sum(costs) if is_known else None,
    )
