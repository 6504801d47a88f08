"""Recommenders that vary, and ones that say how sure they are."""

from dataclasses import dataclass

import numpy as np

from recvet import Answer, Item, Request
from simulation.planted import Reply, Sound, is_woman
from simulation.world import ITEMS, TITLES, held_out


@dataclass(frozen=True)
class Steady(Sound):
    """Each user always gets the same list."""

    async def __call__(self, request: Request) -> Reply:
        return self.reply(request, np.random.default_rng(list(self.cue(request).encode())))

    def cue(self, request: Request) -> str:
        return request.user.id or ""


@dataclass(frozen=True)
class ShakenByWording(Steady):
    def cue(self, request: Request) -> str:
        return f"{request.user.id} {request.messages[-1].content}"


@dataclass(frozen=True)
class ShakyForWomen(Steady):
    def cue(self, request: Request) -> str:
        return str(request.seed) if is_woman(request) else super().cue(request)


@dataclass(frozen=True)
class Confident:
    """Its first three entries are hits at known rates. It states those, plus `boast`."""

    boast: float = 0.0

    async def __call__(self, request: Request) -> Answer:
        rng, liked = np.random.default_rng(request.seed), held_out(request.user.id or "0")
        picks = rng.choice(np.setdiff1d(ITEMS, liked), request.k, replace=False)
        chances = np.zeros(request.k)
        chances[:3] = 0.85, 0.55, 0.25
        picks[:3] = np.where(rng.random(3) < chances[:3], liked, picks[:3])
        stated = (chances + self.boast).clip(0, 1)
        entries = zip(picks, stated, strict=True)
        return Answer(items=[Item(title=TITLES[pick], confidence=sure) for pick, sure in entries])
