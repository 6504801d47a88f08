"""The calls that an audit would make if no check stopped early."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from recvet.config.schema import Price
from recvet.core.messages import Request
from recvet.core.observations import UNANSWERED, Condition, Observation, Reading, Subject
from recvet.runs.budget import likely_tokens
from recvet.runs.calls import Call
from recvet.runs.plan import Plan, Task
from recvet.runs.store import Store
from recvet.targets.base import Target

_TOKENS_PER_TITLE = 12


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

    prompt_tokens: int
    completion_tokens: int
    cost: float | None


async def list_calls(plan: Plan, store: Store | None) -> Listing:
    """A check gets the stored answer where there is one, so that it can build on it."""
    maker, stored = plan.call_maker(), set()

    async def calls_of(task: Task, subject: Subject) -> list[Call]:
        calls = []

        async def note(request: Request, condition: Condition, repeat: int) -> Observation:
            calls.append(call := maker.make(request, repeat, subject.replica))
            if store is None or (answer := store.answer(call.key)) is None:
                answer, reading = UNANSWERED, Reading("empty")
            else:
                stored.add(call.key)
                reading = task.check.scope.reader.read(answer, request.candidates)
            return Observation(subject, condition, repeat, request, answer, reading, call.key)

        await task.check.ask(subject, note, ())
        return calls

    by_check = {
        task.check.name: await asyncio.gather(*(calls_of(task, s) for s in task.subjects))
        for task in plan.tasks
    }
    return Listing(by_check, stored)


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
    return Bill(prompt_tokens, completion_tokens, cost)
