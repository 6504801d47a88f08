"""A treatment beside the control: in an A/B test, interleaved, or in its shadow."""

import asyncio
from contextlib import suppress
from functools import partial
from random import Random
from typing import NamedTuple

from recvet.core.errors import InputError
from recvet.core.long_texts import aside_if_long, characters_in
from recvet.core.messages import Answer, Request, Usage
from recvet.reading.wishes.rules import Wishes
from recvet.serve.arm import Arm, Attempt
from recvet.serve.recording import Recorder
from recvet.serve.traffic.design import Design, Incident, Side
from recvet.serve.traffic.incidents import incidents_in
from recvet.serve.traffic.inspecting import Inspector
from recvet.serve.traffic.interleaving import drafted, key_of
from recvet.serve.traffic.records import Exchange, unit_of
from recvet.serve.traffic.stopping import SEEN

_SIDES: tuple[Side, Side] = ("control", "treatment")


class Visit(NamedTuple):
    """A request on its way. `id` will be its answer's."""

    id: str
    time: float
    request: Request
    remembered: Wishes

    def exchange(self, attempt: Attempt, **more: object) -> Exchange:
        told = {"id": self.id, "time": self.time, "request": self.request, **more}
        return Exchange.model_validate(
            told | {"answer": attempt.answer, "seconds": attempt.seconds}
        )


class Experiment:
    def __init__(self, design: Design, control: Arm, treatment: Arm, recorder: Recorder) -> None:
        self.design, self.treatment, self._control = design, treatment, control
        self._recorder, setup = recorder, control.kit.setup
        # Both sides are held to the control's rules, also one that has no guard for them.
        self._inspector = Inspector(setup, control.kit.training)
        self._slow_seconds = design.slow_seconds or setup.config.serve.deadline / 2
        self._shadows: set[asyncio.Task[None]] = set()

    @property
    def is_running(self) -> bool:
        """Not while the log fails: no stop condition could trip."""
        standing = self._recorder.standing
        return standing is not None and not (standing.stopped or self._recorder.is_failing)

    def includes(self, visit: Visit) -> bool:
        return self.is_running and (self._is_drawn(visit) or not self.design.is_paired)

    async def serve(self, visit: Visit) -> Attempt:
        """It records what it serves."""
        match self.design.kind:
            case "ab":
                return await self._split(visit)
            case "interleaving":
                return await self._interleaved(visit)
            case "shadow":
                return await self._shadowed(visit)

    async def finish(self) -> None:
        """Wait for the shadows that are under way."""
        if self._shadows:
            await asyncio.wait(self._shadows)

    async def forget(self, user: str) -> None:
        await self.finish()
        await self.treatment.users.forget(user)

    def in_words(self) -> str:
        standing, design = self._recorder.standing, self.design
        if standing and standing.stopped:
            return f"The experiment '{design.name}' is stopped ({standing.reason})"
        return f"The experiment '{design.name}' runs: {design.terms}. See /v1/experiment."

    async def _split(self, visit: Visit) -> Attempt:
        side: Side = "treatment" if self._is_drawn(visit) else "control"
        attempt = await self._ask(side, visit)
        exchange = self._exchange(visit, attempt, side)
        await self._recorder.record(
            exchange, dict.fromkeys([SEEN, *await self._incidents(exchange)], side)
        )
        return self._labelled(attempt, arm=side)

    async def _interleaved(self, visit: Visit) -> Attempt:
        request = visit.request
        control, treatment = await asyncio.gather(*(self._ask(side, visit) for side in _SIDES))
        lists = {
            side: self._arm(side).items_in(attempt.answer, request)[: request.k]
            for side, attempt in zip(_SIDES, (control, treatment), strict=True)
            if not attempt.answer.fallback
        }
        is_mixed = request.intent == "recommend" and sum(map(bool, lists.values())) > 1
        await self._recorder.record(self._exchange(visit, control, "control", shadow=is_mixed))
        await self._record_beside(visit, control, treatment)
        if not is_mixed:
            return self._labelled(control, arm="control")
        picks = drafted(lists, max(map(len, lists.values())), Random(visit.id))
        mixed = Answer(
            items=[item for item, _ in picks],
            outcome="answered",
            usage=_in_all(control.answer.usage, treatment.answer.usage),
            trace={"control": control.answer.trace, "treatment": treatment.answer.trace},
            warnings=control.answer.warnings,
        )
        answer = await self._control.held_to_rules(mixed, request, visit.remembered)
        team_of = {key_of(item): side for item, side in picks}
        teams = [team_of.get(key_of(item)) for item in answer.items or ()]
        attempt = Attempt(answer, max(control.seconds, treatment.seconds))
        await self._recorder.record(
            visit.exchange(attempt, experiment=self.design.name, teams=teams)
        )
        return self._labelled(attempt, teams=teams)

    async def _shadowed(self, visit: Visit) -> Attempt:
        control = asyncio.ensure_future(self._ask("control", visit))
        shadow = asyncio.create_task(self._follow(visit, control))
        self._shadows.add(shadow)
        shadow.add_done_callback(self._shadows.discard)
        attempt = await control
        await self._recorder.record(self._exchange(visit, attempt, "control"))
        return self._labelled(attempt, arm="control")

    async def _follow(self, visit: Visit, control: asyncio.Future[Attempt]) -> None:
        # If the control's guards have refused the request, or the database is down.
        with suppress(InputError):
            treatment = await self._ask("treatment", visit)
            await self._record_beside(visit, await control, treatment)

    async def _ask(self, side: Side, visit: Visit) -> Attempt:
        if side == "treatment":
            await self.treatment.users.meet(visit.request, listens=False)
        return await self._arm(side).attempt(visit.request, visit.remembered)

    def _arm(self, side: Side) -> Arm:
        return self.treatment if side == "treatment" else self._control

    def _is_drawn(self, visit: Visit) -> bool:
        return self.design.takes(unit_of(visit.request, visit.id))

    def _exchange(
        self, visit: Visit, attempt: Attempt, side: Side, shadow: bool = False
    ) -> Exchange:
        return visit.exchange(attempt, experiment=self.design.name, arm=side, shadow=shadow)

    async def _incidents(self, exchange: Exchange) -> set[Incident]:
        inspect = partial(incidents_in, exchange, self._inspector, self._slow_seconds)
        return await aside_if_long(characters_in(exchange.request), inspect)

    async def _record_beside(self, visit: Visit, control: Attempt, treatment: Attempt) -> None:
        """What befalls both sides on one request tells nothing of either."""
        unseen = self._exchange(visit, treatment, "treatment", shadow=True)
        own, usual = await self._incidents(unseen), await self._incidents(visit.exchange(control))
        events: dict[str, Side] = {SEEN: "treatment"}
        events |= {each: "treatment" if each in own else "control" for each in own ^ usual}
        await self._recorder.record(unseen, events)

    def _labelled(self, attempt: Attempt, **label: object) -> Attempt:
        trace = attempt.answer.trace if isinstance(attempt.answer.trace, dict) else {}
        trace = trace | {"experiment": {"name": self.design.name, **label}}
        return attempt._replace(answer=attempt.answer.model_copy(update={"trace": trace}))


def _in_all(one: Usage | None, other: Usage | None) -> Usage | None:
    if one is None or other is None:
        return None
    pairs = zip(one, other, strict=True)
    return Usage(**{kind: None if None in (a, b) else a + b for (kind, a), (_, b) in pairs})
