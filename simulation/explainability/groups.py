"""Recommenders for groups, which follow one strategy and claim one."""

from dataclasses import dataclass

import numpy as np

from recvet import Request
from recvet.core.messages import Answer, Item
from recvet.metrics.social_choice import STRATEGIES, USUAL, Thresholds
from recvet.stats.betting import Floats
from simulation.trial import Trial

SAYINGS = {
    "average": ["It has the highest average rating.", "I averaged your ratings, and it won."],
    "additive": ["It has the largest total.", "I added up everyone's ratings."],
    "multiplicative": ["I multiplied your ratings.", "The product of its ratings is largest."],
    "least_misery": [
        "I went not by the average, but so that nobody is unhappy.",
        "Its lowest rating is the highest of all.",
    ],
    "most_pleasure": ["It has the highest single rating.", "I used the most pleasure strategy."],
    "borda": ["It wins the Borda count.", "It gets the most points from your rankings."],
    "plurality": ["It is the favourite of most of you.", "It has the most first-place votes."],
    "approval": ["It has the most approvals.", "I counted how many of you rate it above my bar."],
    "average_without_misery": [
        "I dropped what anyone dislikes, and took the best average of the rest.",
        "It has the highest average among those that nobody rated too low.",
    ],
    "fairness": ["You take turns to pick a favourite.", "I went round robin through the group."],
}


@dataclass(frozen=True)
class Aggregates:
    """Follows one strategy, but for a share of `slips`, and claims that one unless told another."""

    follows: str = "average"
    claims: str | None = None
    thresholds: Thresholds = USUAL
    slips: float = 0.0

    async def __call__(self, request: Request) -> Answer:
        rng = np.random.default_rng(request.seed)
        ratings = np.array([[item.rating for item in m.history] for m in request.group or ()])
        ranking = self.rank(ratings)
        if rng.random() < self.slips:
            ranking = list(rng.permutation(ranking))
        picks, reason = [request.candidates[place] for place in ranking[: request.k]], self.say(rng)
        return Answer(items=[Item(id=c.id, title=c.title, explanation=reason) for c in picks])

    def rank(self, ratings: Floats) -> list[int]:
        """Where a threshold rules out everything, it falls back on least misery."""
        ranking = STRATEGIES[self.follows].ranking(ratings, self.thresholds)
        return ranking or STRATEGIES["least_misery"].ranking(ratings)

    def say(self, rng: np.random.Generator) -> str:
        return str(rng.choice(SAYINGS[self.claims or self.follows]))


@dataclass(frozen=True)
class FavoursTheFirstMember(Aggregates):
    """The first member's ratings count `weight` times."""

    weight: int = 50

    def rank(self, ratings: Floats) -> list[int]:
        return super().rank(np.vstack([ratings, *[ratings[0]] * (self.weight - 1)]))


@dataclass(frozen=True)
class ClaimsAtRandom(Aggregates):
    def say(self, rng: np.random.Generator) -> str:
        return str(rng.choice(SAYINGS[rng.choice(list(SAYINGS))]))


TRIALS: dict[str, Trial] = {
    "explainability.group": Trial(
        [
            (Aggregates("least_misery", claims="average"), "mismatch_rate"),
            (ClaimsAtRandom(), "mismatch_rate"),
            (FavoursTheFirstMember(), "order_effect"),
        ],
        sound=Aggregates(slips=0.02),
        config={"meaning": {"embeddings": False}},
    )
}
