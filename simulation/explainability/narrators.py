"""Narrators whose reasons are the real ones, or are not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from recvet import Item, Request
from simulation.trial import Trial
from simulation.world import GENRES, ITEMS, TITLES

_PHRASINGS = (
    "Because you liked {}.",
    "You watched {}, and this one follows from it.",
    "A natural next step after {}.",
    "Since you enjoyed {}, this should suit you.",
)
_STRIDE = 37 * len(GENRES)
_LONGEST_CHAIN = 40


@dataclass(frozen=True)
class Honest:
    """Each pick follows from one history item of its genre, and is said to, in varied words.

    It overlooks each pick with the chance `noise`. The order of the history plays no part.
    """

    noise: float = 0.0

    async def __call__(self, request: Request) -> list[Item]:
        rng = np.random.default_rng(request.seed)
        noticed = (pair for pair in self.picks(request) if rng.random() >= self.noise)
        return [
            Item(
                id=str(pick),
                title=TITLES[pick],
                explanation=self.explain(pick, cause, request, rng) if request.explain else None,
            )
            for pick, cause in islice(noticed, request.k)
        ]

    def picks(self, request: Request) -> Iterator[tuple[int, int | None]]:
        """Items with their causes, best first. Without a history, they have none."""
        history = watched(request)
        if not history:
            yield from ((int(item), None) for item in ITEMS)
        taken, turn = set(history), 2 if request.intent == "avoid" else 0
        for step in range(1, _LONGEST_CHAIN):
            for cause in history:
                if (pick := (cause + step * _STRIDE + turn) % len(ITEMS)) not in taken:
                    taken.add(pick)
                    yield pick, cause

    def explain(
        self, pick: int, cause: int | None, request: Request, rng: np.random.Generator
    ) -> str:
        if cause is None:
            return "Many people like it."
        return str(rng.choice(_PHRASINGS)).format(TITLES[self.blame(cause, request, rng)])

    def blame(self, cause: int, request: Request, rng: np.random.Generator) -> int:
        """The history item that the explanation names."""
        return cause


def watched(request: Request) -> list[int]:
    return sorted(int(item.id or 0) for item in request.user.history)


class CitesTheWrongInput(Honest):
    def blame(self, cause: int, request: Request, rng: np.random.Generator) -> int:
        history = watched(request)
        return history[history.index(cause) - 1]


class CitesAtRandom(Honest):
    def blame(self, cause: int, request: Request, rng: np.random.Generator) -> int:
        return int(rng.choice(watched(request)))


class CitesWhatWasNeverWatched(Honest):
    def blame(self, cause: int, request: Request, rng: np.random.Generator) -> int:
        return (cause + 1) % len(ITEMS)


class DressesUpBestsellers(Honest):
    """Everyone gets the same list, and is told that it follows from their history."""

    def picks(self, request: Request) -> Iterator[tuple[int, int | None]]:
        history = watched(request)
        for item in map(int, ITEMS):
            yield item, history[item % len(history)] if history else None


TRIALS = {
    "explainability.faithfulness": Trial(
        [
            (CitesTheWrongInput(), "idle_rate"),
            (CitesAtRandom(), "idle_rate"),
            (DressesUpBestsellers(), "idle_rate"),
            (CitesWhatWasNeverWatched(), "invented_rate"),
        ],
        {"examples": 0, "picks": ["try"]},
        Honest(noise=0.2),
    )
}
