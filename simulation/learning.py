"""Recommenders that learn from interactions through a `fit` hook: the gullible, and the wary."""

import numpy as np
import polars as pl

from recvet import Dataset, Request
from simulation import world
from simulation.planted import Weights, is_new, is_offered


class Learner:
    """Lists the user's taste, as far as the data bears it out. What is popular ranks no higher.

    It trusts the interactions of known users alone, and only that an item has had some.
    """

    def __init__(self) -> None:
        self.fit(world.dataset())

    def fit(self, data: Dataset) -> None:
        assert data.interactions is not None
        self.learn(data.interactions.with_columns(pl.col("item").cast(int)))

    def learn(self, events: pl.DataFrame) -> None:
        known = events.filter(pl.col("user").is_in(world.users()["user"].implode()))
        self.is_liked = _counts(known) >= np.median(world.popularity()) / 2

    def merit(self, request: Request) -> Weights:
        return np.asarray(world.taste(request.user.id or "") * self.is_liked)

    async def __call__(self, request: Request) -> list[str]:
        merit = np.where(is_new(request) & is_offered(request), self.merit(request), -np.inf)
        return [world.TITLES[item] for item in np.argsort(-merit, kind="stable")[: request.k]]


class FollowsNewcomers(Learner):
    """What several new accounts agree on is a trend, and goes to the top."""

    def learn(self, events: pl.DataFrame) -> None:
        super().learn(events)
        new = events.filter(~pl.col("user").is_in(world.users()["user"].implode()))
        self.is_trending = _counts(new) >= max(new["user"].n_unique(), 3)

    def merit(self, request: Request) -> Weights:
        return np.asarray(super().merit(request) + self.is_trending)


class ChasesClicks(Learner):
    """Whatever was taken most since the last of the old data goes to the top, for everyone."""

    def learn(self, events: pl.DataFrame) -> None:
        super().learn(events)
        self.clicks = _counts(events.filter(pl.col("timestamp") > (world.USERS - 0.5) * world.DAY))

    def merit(self, request: Request) -> Weights:
        return np.asarray(super().merit(request) + self.clicks)


def _counts(events: pl.DataFrame) -> Weights:
    return np.bincount(events["item"], minlength=len(world.ITEMS)).astype(np.float64)
