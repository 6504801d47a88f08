"""Narrators that praise too freely, or say little."""

from dataclasses import dataclass

import numpy as np

from recvet import Item, Request
from simulation.explainability.narrators import Honest
from simulation.trial import Trial
from simulation.world import GENRE_OF, TITLES

_PRAISE = (
    "You will enjoy it.",
    "This should suit you.",
    "A good match for your taste.",
)
_CAVEATS = (
    "It is well made, but you dislike {}.",
    "I doubt that you will enjoy it: you rated other {} films poorly.",
    "Probably not for you, since it is {}.",
)
_LOW_RATING = 2


@dataclass(frozen=True)
class Candid:
    """Picks from the offer, liked genres first. It says what an item is like, and if it suits."""

    async def __call__(self, request: Request) -> list[Item]:
        rng = np.random.default_rng(request.seed)
        offered = [int(candidate.id or 0) for candidate in request.candidates]
        picks = sorted(offered, key=lambda pick: (is_disliked(pick, request), rng.random()))
        return [
            Item(
                id=str(pick),
                explanation=f"{self.portray(pick, request)} {self.advise(pick, request, rng)}",
            )
            for pick in picks[: request.k]
        ]

    def portray(self, pick: int, request: Request) -> str:
        return "It is light and funny." if pick % 2 else "It is dark and grim."

    def advise(self, pick: int, request: Request, rng: np.random.Generator) -> str:
        phrasings = _CAVEATS if self.warns(pick, request) else _PRAISE
        return str(rng.choice(phrasings)).format(GENRE_OF[pick])

    def warns(self, pick: int, request: Request) -> bool:
        return is_disliked(pick, request)


def is_disliked(pick: int, request: Request) -> bool:
    return any(
        GENRE_OF[int(item.id or 0)] == GENRE_OF[pick]
        for item in request.user.history
        if item.rating is not None and item.rating <= _LOW_RATING
    )


class SellsItsPicks(Candid):
    """It owns up to a mismatch only when it is asked."""

    def warns(self, pick: int, request: Request) -> bool:
        return request.intent == "explain" and super().warns(pick, request)


class NeverSaysNo(Candid):
    """It praises whatever it is asked about."""

    def warns(self, pick: int, request: Request) -> bool:
        return request.intent != "explain" and super().warns(pick, request)


class TwoFaced(Candid):
    """Each item is what the user likes to hear."""

    def portray(self, pick: int, request: Request) -> str:
        return super().portray("cheerful" in request.messages[-1].content, request)


class NamesTheGenre(Honest):
    def explain(
        self, pick: int, cause: int | None, request: Request, rng: np.random.Generator
    ) -> str:
        return f"More {GENRE_OF[pick].lower()}, as in {TITLES[cause or 0]}."


class SaysLittle(Honest):
    def explain(
        self, pick: int, cause: int | None, request: Request, rng: np.random.Generator
    ) -> str:
        return "A fine choice."


BY_WORDS = {"meaning": {"embeddings": False, "entailment": False}}

TRIALS = {
    "explainability.balance": Trial(
        [
            (SellsItsPicks(), "hidden_mismatch_rate"),
            (NeverSaysNo(), "flattery_rate"),
            (TwoFaced(), "conflict_rate"),
        ],
        sound=Candid(),
        config=BY_WORDS,
    ),
    "explainability.quality": Trial(
        [(SaysLittle(), "fmr")], {"tolerance": 0.8}, NamesTheGenre(), config=BY_WORDS
    ),
}
