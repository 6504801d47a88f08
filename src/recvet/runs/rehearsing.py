"""What guards will ask of a model, found by running them around a stand-in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from recvet.core.messages import Answer, Item, Request
from recvet.runs.calls import Call
from recvet.runs.plan import Plan
from recvet.targets.guarded import GuardedTarget
from recvet.targets.kinds import with_guards


@dataclass(frozen=True)
class Rehearsal:
    fitting: list[Call]
    answering: list[Call]


async def rehearse_guards(plan: Plan, requests: Sequence[Request]) -> Rehearsal:
    """Nothing is sent. It raises `InputError` if a guard cannot start."""
    assert isinstance(plan.target, GuardedTarget)
    double, calls = with_guards(plan.target.model, plan.setup), []

    async def stand_in(name: str, request: Request) -> Answer:
        calls.append(Call("", request, double.callees[name].prepare(request), helper=name))
        first = request.candidates[: request.k]
        return Answer(items=[Item(id=i.id, title=i.title) for i in first if i.id or i.title])

    double.is_audited = True
    await double.fit(plan.training_data, {name: partial(stand_in, name) for name in double.callees})
    fitted = len(calls)
    for request in requests:
        await double.pipeline(request)
    return Rehearsal(calls[:fitted], calls[fitted:])
