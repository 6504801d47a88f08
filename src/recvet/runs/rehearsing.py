"""What guards will ask of a model, found by running them around a stand-in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from recvet.core.errors import GuardError
from recvet.core.messages import Answer, Item, Request
from recvet.runs.calls import Call
from recvet.runs.plan import Plan
from recvet.targets.base import Target
from recvet.targets.guarded import GuardedTarget
from recvet.targets.kinds import with_guards
from recvet.targets.silent import SilentTarget


@dataclass(frozen=True)
class Rehearsal:
    fitting: list[Call]
    answering: list[Call]


async def rehearse_guards(plan: Plan, model: Target, requests: Sequence[Request]) -> Rehearsal:
    """Nothing is sent."""
    calls: list[Call] = []
    double = await _fitted_double(plan, SilentTarget(model), calls)
    fitted = len(calls)
    for request in requests:
        await double.pipeline(request)
    return Rehearsal(calls[:fitted], calls[fitted:])


async def _fitted_double(plan: Plan, model: Target, calls: list[Call]) -> GuardedTarget:
    async def stand_in(name: str, request: Request) -> Answer:
        calls.append(Call("", request, plan.targets[name].prepare(request), helper=name))
        first = request.candidates[: request.k]
        return Answer(items=[Item(id=i.id, title=i.title) for i in first if i.id or i.title])

    setup = plan.setup
    while True:
        double = with_guards(model, setup)
        double.is_audited = True
        try:
            await double.fit(plan.training_data, {n: partial(stand_in, n) for n in double.callees})
        except GuardError as error:
            # It may find nothing to learn in made-up answers. The calls that it made still count.
            others = [table for table in setup.config.guards if table.kind != error.guard]
            setup = replace(setup, config=setup.config.model_copy(update={"guards": others}))
        else:
            return double
