"""The recommender behind the routes. It knows nothing of HTTP but the status of a failure."""

import asyncio
import gc
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import replace
from typing import cast

from recvet.config.loading import Setup
from recvet.config.schema import AnyTarget
from recvet.core.messages import Answer, Request
from recvet.data.dataset import Dataset
from recvet.data.memory.database import Aside, StorageError
from recvet.data.memory.state import StoredState
from recvet.guards.state import ReadOnlyState, State
from recvet.serve.arm import Arm, Attempt, open_arm
from recvet.serve.experiment import Experiment, Visit
from recvet.serve.limits import admitted
from recvet.serve.metrics import Metrics
from recvet.serve.recording import A_DAY, Recorder, open_recorder
from recvet.serve.storage import log_file, open_database, require_protections
from recvet.serve.traffic.design import Design, design_of
from recvet.serve.users import AtTarget
from recvet.targets.base import Target
from recvet.targets.guarded import GuardedTarget
from recvet.targets.kinds import build_target, with_guards

_SECONDS_BETWEEN_SWEEPS = 3600


class Service:
    def __init__(
        self,
        control: Arm,
        metrics: Metrics,
        recorder: Recorder | None,
        experiment: Experiment | None,
    ) -> None:
        self.control, self.metrics = control, metrics
        self.recorder, self.experiment = recorder, experiment
        self.kit, self.users, self.config = control.kit, control.users, control.kit.setup.config
        self.name: str = control.target.model.description()["model"] or "recvet"
        metrics.is_experimenting.set_function(lambda: bool(experiment and experiment.is_running))

    @property
    def notices(self) -> list[str]:
        notices = list(self.control.target.notices)
        if self.recorder is None and (old := log_file(self.kit.setup)).exists():
            notices.append(f"serve.log_days is 0, so nothing in {old} expires. Delete that file.")
        if self.experiment:
            notices += [*self.experiment.treatment.target.notices, self.experiment.in_words()]
        return list(dict.fromkeys(notices))

    async def recommend(self, request: Request) -> Answer:
        request = admitted(request, self.config)
        with self.users.serving(request.user.id):
            visit = Visit(uuid.uuid4().hex, time.time(), request, await self.users.meet(request))
            answer, _, failure = await self._serve(visit)
        if failure:
            raise failure
        self.metrics.count_answer(answer)
        return answer.model_copy(update={"id": visit.id})

    async def raw(self, request: Request) -> Answer:
        return await self.control.raw(admitted(request, self.config))

    async def check_database(self) -> None:
        await self.kit.state.get("", "health")

    async def is_stored(self, user: str) -> bool:
        is_logged = self.recorder is not None and await self.recorder.holds(user)
        return is_logged or await self.users.is_stored(user)

    async def forget(self, user: str) -> AtTarget:
        """Each place is cleared, even if one before it fails."""
        async with AsyncExitStack() as afterwards:
            if self.recorder:
                afterwards.push_async_callback(self.recorder.forget, user)
            if self.experiment:
                afterwards.push_async_callback(self.experiment.forget, user)
            return await self.users.forget(user)

    async def _serve(self, visit: Visit) -> Attempt:
        if self.experiment and self.experiment.includes(visit):
            return await self.experiment.serve(visit)
        attempt = await self.control.attempt(visit.request, visit.remembered)
        if self.recorder:
            await self.recorder.record(visit.exchange(attempt))
        return attempt


@asynccontextmanager
async def open_service(setup: Setup, model: Target, data: Dataset) -> AsyncIterator[Service]:
    design, metrics, usual = design_of(setup), Metrics(), _guarded(model, setup)
    rival = _treatment(design, model, setup) if design else None
    async with AsyncExitStack() as stack:
        database = stack.enter_context(closing(open_database(setup, model)))
        aside = stack.enter_context(closing(Aside()))
        state = StoredState(database, aside, setup.config.serve.state_days * A_DAY)

        async def arm(target: GuardedTarget, kept: State) -> Arm:
            target.state = kept
            return await stack.enter_async_context(open_arm(target, data, database, aside, metrics))

        control, recorder, experiment = await arm(usual, state), None, None
        stack.callback(asyncio.create_task(_keep_up(state.sweep)).cancel)
        if setup.config.serve.log_days:
            recorder = await stack.enter_async_context(open_recorder(control.kit, design, metrics))
            stack.callback(asyncio.create_task(_keep_up(recorder.sweep)).cancel)
        if design and rival and recorder:
            # In an A/B test the state is shared, so that a user's rules outlast a rollback.
            treatment = await arm(rival, ReadOnlyState(state) if design.is_paired else state)
            experiment = Experiment(design, control, treatment, recorder)
            stack.push_async_callback(experiment.finish)
        # Or now and then a request would wait while the catalog's objects are swept.
        gc.freeze()
        yield Service(control, metrics, recorder, experiment)


def _treatment(design: Design, model: Target, setup: Setup) -> GuardedTarget:
    if design.guards is not None:
        setup = replace(setup, config=setup.config.model_copy(update={"guards": design.guards}))
    config = setup.target(design.target) if design.target else cast("AnyTarget", model.config)
    return _guarded(build_target(config, setup), setup)


def _guarded(model: Target, setup: Setup) -> GuardedTarget:
    require_protections(setup, model)
    return with_guards(model, setup)


async def _keep_up(sweep: Callable[[], Awaitable[None]]) -> None:
    while True:
        with suppress(StorageError):
            await sweep()
        await asyncio.sleep(_SECONDS_BETWEEN_SWEEPS)
