"""A group's ratings: read from a request, or made up so that the strategies disagree."""

from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from recvet.core.messages import Candidate, HistoryItem, Request, User
from recvet.metrics.social_choice import DISTINCT, STRATEGIES, USUAL, Thresholds, is_best
from recvet.stats.betting import Floats

_DRAWS = 300
_REMEMBERED = 1024
_MOST_LEVELS = 10
_CLEAR_LEAD = 0.03
"""Of the scale. A best average that leads by less could be missed by rounding."""


def ratings_in(request: Request) -> Floats | None:
    """Members × candidates, if every one of two or more members has rated every candidate."""
    rows = [
        [_rating(member, candidate) for candidate in request.candidates]
        for member in request.group or ()
    ]
    ratings = np.array(rows, dtype=np.float64)
    return ratings if len(rows) > 1 and ratings.size and np.all(ratings >= 0) else None


def _rating(member: User, candidate: Candidate) -> float | None:
    def is_same(item: HistoryItem) -> bool:
        return (
            item.id == candidate.id if item.id and candidate.id else item.title == candidate.title
        )

    return next((item.rating for item in reversed(member.history) if is_same(item)), None)


def is_contested(ratings: Floats) -> bool:
    """Whether some two strategies share no winner. If none do, any claim is as true as another."""
    return bool(_disagreements(ratings).any())


@lru_cache(_REMEMBERED)
def made_up_ratings(
    members: int, items: int, scale: tuple[int, int], seed: int
) -> tuple[Floats, Floats]:
    """A contested group's, and a unanimous pair's. They are shared, and must not be changed."""
    rng = np.random.default_rng(seed)
    return _contested(members, items, scale, rng), _unanimous(2, items, scale, rng)


def _contested(
    members: int, items: int, scale: tuple[int, int], rng: np.random.Generator
) -> Floats:
    """Of many random groups, the one in which most pairs of strategies share no winner.

    A member rates no two items alike where the scale allows, and only one rating is the highest
    possible, so that little rests on how ties are broken.
    """
    levels = _levels(scale)
    pool = np.append(np.resize(levels[:-2], max(items - 1, len(levels) - 2)), levels[-2])
    drawn = rng.permuted(np.tile(pool, (_DRAWS, members, 1)), axis=-1)[..., :items]
    draws, fans = np.arange(_DRAWS), rng.integers(members, size=_DRAWS)
    drawn[draws, fans, drawn[draws, fans].argmax(axis=-1)] = levels[-1]
    means = np.sort(drawn.mean(axis=1))
    is_clear = means[:, -1] - means[:, -2] >= _CLEAR_LEAD * np.ptp(levels)
    apart = _disagreements(drawn)
    # Some pairs, as the average and the Borda count, seldom part. They count for the more.
    merit = (apart / apart.sum(axis=1, keepdims=True).clip(1)).sum(axis=0)
    return np.asarray(drawn[np.argmax(merit * (1 + is_clear))])


def _unanimous(
    members: int, items: int, scale: tuple[int, int], rng: np.random.Generator
) -> Floats:
    """All love one item and dislike the rest, so that every strategy picks it."""
    levels = _levels(scale)
    ratings = rng.choice(levels[:2], (members, items))
    ratings[:, rng.integers(items)] = levels[-1]
    return ratings


def _levels(scale: tuple[int, int]) -> Floats:
    return np.unique(np.linspace(*scale, _MOST_LEVELS).round())


def _disagreements(ratings: Floats) -> NDArray[np.bool_]:
    """For each pair of strategies, whether they share no winner."""
    # The usual thresholds, carried over from 1 to 10 to the range of these ratings.
    usual = Thresholds(*np.interp(USUAL, (1, 10), (ratings.min(), ratings.max())))
    winners = [is_best(STRATEGIES[name].scores(ratings, usual)) for name in DISTINCT]
    return np.array([~(a & b).any(-1) & a.any(-1) & b.any(-1) for a, b in combinations(winners, 2)])
