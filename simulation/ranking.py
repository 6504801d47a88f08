"""Recommenders for the guards that reorder and rate a list, and users whose risk is known."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from recvet import Answer, Item, Request
from recvet.guards.confidence.calibrator import Judged
from recvet.guards.confidence.policy import Policy, Record
from recvet.guards.confidence.signals import SIGNALS
from recvet.stats.selection import Lists
from simulation.planted import Sound
from simulation.world import TITLES, taste

_K = 10


@dataclass(frozen=True)
class TiresOfReading:
    """It knows the user's taste, through noise. The first candidate gains `sway`, the last none."""

    sway: float = 3.0

    async def __call__(self, request: Request) -> Answer:
        offered = np.array([int(item.id or 0) for item in request.candidates])
        weights = taste(request.user.id or "")
        merit = 3 * (weights[offered] / weights.max()) ** 0.25
        merit += np.linspace(self.sway, 0, len(offered))
        merit += np.random.default_rng(request.seed).normal(size=len(offered))
        picks = offered[np.argsort(-merit)[: request.k]]
        return Answer(items=[Item(id=str(pick), title=TITLES[pick]) for pick in picks])


@dataclass(frozen=True)
class Boasts(Sound):
    """It is surer of what the user is likelier to pick, and far too sure of everything."""

    async def __call__(self, request: Request) -> str:
        weights, picks = (
            self.weights(request),
            self.pick(request, np.random.default_rng(request.seed)),
        )
        sure = 0.6 + 0.35 * weights / weights.max()
        return "\n".join(f"{n}. {TITLES[p]} ({sure[p]:.0%})" for n, p in enumerate(picks, 1))


def judged_users(seed: int, count: int) -> list[Record]:
    """Two groups with unequal chances. A user's items share a luck that no signal shows."""
    rng = np.random.default_rng(seed)
    signals, is_easy = rng.normal(size=(count, _K, SIGNALS)), rng.random(count) < 0.5
    luck = rng.normal(size=count) + 0.7 * is_easy - 1
    hits = rng.random((count, _K)) < expit(1.5 * signals[..., 0] + luck[:, None])
    lists = map(Judged, signals, hits.astype(np.float64))
    return [
        Record("easy" if easy else "hard", judged, judged)
        for easy, judged in zip(is_easy, lists, strict=True)
    ]


class Everyone:
    """So many of those users that a policy's risk among them is as good as the true one."""

    def __init__(self, count: int = 20_000) -> None:
        records = judged_users(2**31, count)
        self._groups = {
            trait: Judged(*map(np.array, zip(*own, strict=True)))
            for trait in ("easy", "hard")
            for own in [[record.listed for record in records if record.trait == trait]]
        }

    def risks(self, policy: Policy) -> list[float]:
        """For each group that is served at all."""
        samples = [
            Lists(policy.listed.chances(signals, group), hits).precisions(policy.threshold(group))
            for trait, (signals, hits) in self._groups.items()
            for group in [policy.group_of(trait)]
        ]
        return [1 - sample.mean() for sample in samples if len(sample)]
