"""Ten ways to turn the members' ratings into a group's choice.

Ratings are a complete members × items matrix, and an item is its column. The scores also take a
stack of such matrices.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recvet.stats.betting import Floats

_MEMBERS = -2
_ROUNDING = 1e-9


class Thresholds(NamedTuple):
    """A rating above `approval` approves, and one below `misery` rules the item out.

    The defaults suit ratings from 1 to 10.
    """

    approval: float = 5.0
    misery: float = 4.0


USUAL = Thresholds()


def is_best(scores: Floats) -> NDArray[np.bool_]:
    """Which items share the highest score. None does if all are ruled out, by −∞."""
    best = scores.max(axis=-1, keepdims=True)
    return np.asarray(np.isfinite(scores) & (scores >= best - _ROUNDING * np.abs(best)))


def borda(ratings: Floats, tie: float = 0.5) -> Floats:
    """Each member gives an item a point for every item rated lower, and `tie` for every equal."""
    own, other = ratings[..., :, None], ratings[..., None, :]
    points = (own > other).sum(axis=-1) + tie * ((own == other).sum(axis=-1) - 1)
    return np.asarray(points.sum(axis=_MEMBERS))


def plurality(ratings: Floats, tie: float = 1.0) -> Floats:
    """Each member votes for their favourite, or gives `tie` to each of several."""
    is_top = is_best(ratings)
    votes = np.where(is_top.sum(axis=-1, keepdims=True) > 1, tie, 1.0)
    return np.asarray((is_top * votes).sum(axis=_MEMBERS))


def approval(ratings: Floats, thresholds: Thresholds) -> Floats:
    return np.asarray((ratings > thresholds.approval).sum(axis=_MEMBERS), dtype=np.float64)


def average_without_misery(ratings: Floats, thresholds: Thresholds) -> Floats:
    is_bearable = ratings.min(axis=_MEMBERS) >= thresholds.misery
    return np.where(is_bearable, ratings.mean(axis=_MEMBERS), -np.inf)


@dataclass(frozen=True)
class Strategy:
    """The highest score wins.

    `rounds` says how a list goes on: by the same scores, by a new vote on the items that are
    left, or by such a vote with the next member in front. `threshold` names the one that it uses.
    """

    scores: Callable[[Floats, Thresholds], Floats]
    rounds: Literal["once", "revote", "turns"] = "once"
    threshold: Literal["approval", "misery"] | None = None

    def winners(
        self, ratings: Floats, thresholds: Thresholds = USUAL, taken: Sequence[int] = ()
    ) -> list[int]:
        """The items that tie for the place after those `taken`; none if all are ruled out."""
        left = np.delete(np.arange(ratings.shape[1]), list(taken))
        if not left.size:
            return []
        if self.rounds == "once":
            scores = self.scores(ratings, thresholds)[left]
        else:
            turn = len(taken) if self.rounds == "turns" else 0
            scores = self.scores(np.roll(ratings[:, left], -turn, axis=0), thresholds)
        return [int(item) for item in left[is_best(scores)]]

    def ranking(
        self, ratings: Floats, thresholds: Thresholds = USUAL, k: int | None = None
    ) -> list[int]:
        """The best `k` items, or all that are not ruled out. A tie goes to the earlier item."""
        taken: list[int] = []
        while len(taken) != k and (tied := self.winners(ratings, thresholds, taken)):
            taken.append(tied[0])
        return taken


STRATEGIES: dict[str, Strategy] = {
    "average": Strategy(lambda ratings, _: ratings.mean(axis=_MEMBERS)),
    # It ranks as the average does, whatever the ratings.
    "additive": Strategy(lambda ratings, _: ratings.sum(axis=_MEMBERS)),
    # Only for ratings that are not negative.
    "multiplicative": Strategy(lambda ratings, _: ratings.prod(axis=_MEMBERS)),
    "least_misery": Strategy(lambda ratings, _: ratings.min(axis=_MEMBERS)),
    "most_pleasure": Strategy(lambda ratings, _: ratings.max(axis=_MEMBERS)),
    "borda": Strategy(lambda ratings, _: borda(ratings)),
    "plurality": Strategy(lambda ratings, _: plurality(ratings), rounds="revote"),
    "approval": Strategy(approval, threshold="approval"),
    "average_without_misery": Strategy(average_without_misery, threshold="misery"),
    "fairness": Strategy(lambda ratings, _: ratings[..., 0, :], rounds="turns"),
}

DISTINCT = tuple(name for name in STRATEGIES if name != "additive")
"""The strategies that picks can tell apart."""


def least_satisfaction(ratings: Floats, item: int) -> float:
    """The lowest of the members' ratings of an item, each from their worst (0) to their best (1).

    A member who rates all items alike is satisfied with any.
    """
    worst, span = ratings.min(axis=1), np.ptp(ratings, axis=1)
    shares = np.divide(ratings[:, item] - worst, span, out=np.ones(len(span)), where=span > 0)
    return float(shares.min())
