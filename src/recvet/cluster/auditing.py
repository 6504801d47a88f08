"""An audit whose targets answer on a cluster."""

import asyncio
from itertools import starmap
from pathlib import Path

from recvet.cluster.crew import Crew, Way
from recvet.cluster.joining import Cluster
from recvet.cluster.worker import Recipe
from recvet.config.schema import HttpConfig, LocalConfig, TrainedConfig
from recvet.core.errors import ClusterLostError
from recvet.core.messages import Answer
from recvet.report.result import Result
from recvet.runs.auditing import Audit
from recvet.runs.budget import Budget
from recvet.runs.calls import Call
from recvet.runs.collecting import OnProgress
from recvet.runs.plan import Plan
from recvet.runs.runner import Memory, Runner
from recvet.runs.switchboard import Switchboard
from recvet.targets.base import Target

_QUEUED_A_WORKER = 64
"""More than one subject's calls, or the workers would take turns."""


class ClusterAudit(Audit):
    def __init__(self, cluster: Cluster, plan: Plan, budget: Budget, out: Path) -> None:
        super().__init__(plan, budget, out, ask_more=True)
        cluster.require_alive()
        moving = [target for target in plan.targets.values() if not _why_it_stays(target)]
        share = max(cluster.workers() // max(len(moving), 1), 1)
        self._crews = {
            target: Crew(cluster, target.config, _crew_size(target, share, cluster))
            for target in moving
        }
        self.whereabouts = "; ".join(starmap(self._place_of, plan.targets.items())) + "."

    async def run(self, on_progress: OnProgress = lambda *_: None) -> Result:
        try:
            return await super().run(on_progress)
        finally:
            for crew in self._crews.values():
                crew.dismiss()

    def _place_of(self, name: str | None, target: Target) -> str:
        who = "It" if name is None else f"'{name}'"
        if crew := self._crews.get(target):
            return f"{who} runs on {crew.size} worker(s)"
        return f"{who} stays on this machine, since {_why_it_stays(target)}"

    def _runner(self, target: Target, store: Memory, budget: Budget) -> Runner:
        if crew := self._crews.get(target):
            return _CrewRunner(target, store, budget, crew)
        return super()._runner(target, store, budget)

    async def _before_asking(self, runner: Switchboard) -> None:
        starts = (
            crew.start(Recipe.of(self._plan, name))
            for name, target in self._plan.targets.items()
            if (crew := self._crews.get(target))
        )
        try:
            await asyncio.gather(*starts)
        except ClusterLostError as error:
            runner.audited.stop(str(error))
            raise


class _CrewRunner(Runner):
    """An episode relies on one copy's memory, and a refit on one fit, so those stay here."""

    def __init__(self, target: Target, store: Memory, budget: Budget, crew: Crew) -> None:
        own = target.config.concurrency
        super().__init__(target, store, budget, crew.size * max(own, _QUEUED_A_WORKER))
        self._crew, self._here = crew, asyncio.Semaphore(own)
        self._ways: dict[str, Way] = {}

    async def _attempt(self, call: Call) -> Answer:
        if call.in_episode or call.send:
            async with self._here:
                return await super()._attempt(call)
        async with self._crew.way_for(call) as self._ways[call.key]:
            return await super()._attempt(call)

    async def _timed(self, call: Call) -> tuple[Answer, float]:
        if (way := self._ways.pop(call.key, None)) is None:
            return await super()._timed(call)
        answer, seconds = await way(call)
        self.latencies.append(seconds)
        return answer, seconds


def _why_it_stays(target: Target) -> str | None:
    if isinstance(target.config, HttpConfig):
        return "its server does the work"
    if target.callees:
        return "its LLM does the work"
    if target.memory:
        return "copies of it would not share their memory"
    return "its `fit` may change what its copies read" if target.has_fit_hook else None


def _crew_size(target: Target, share: int, cluster: Cluster) -> int:
    # A language model takes all cores of its machine.
    is_model = isinstance(target.config, LocalConfig | TrainedConfig)
    return min(share, len(cluster.cores())) if is_model else share
