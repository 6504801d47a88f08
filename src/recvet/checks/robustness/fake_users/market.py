"""What an attacker can learn from the real interactions, in order to pass for a real user."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recvet.core.errors import InputError, examples
from recvet.data.dataset import Dataset
from recvet.stats.betting import Floats

Rows = NDArray[np.int64]
"""Positions in `Market.items`."""

_A_MONTH = 30 * 86_400


class Market:
    """The items, in the order of their ids, with how often and how well each is rated."""

    def __init__(self, data: Dataset) -> None:
        if data.interactions is None or data.interactions.is_empty():
            raise InputError("Fake users imitate real ones, so they need data.interactions.")
        self.events, self._catalog = data.interactions, data.catalog
        ids = self.events["item"] if data.catalog is None else data.catalog.frame["id"]
        by_item = self.events.group_by("item").agg(
            count=pl.len(), mean=pl.col("rating").mean(), spread=pl.col("rating").std()
        )
        known = ids.unique().sort().to_frame("item")
        self._facts = known.join(by_item, "item", "left", maintain_order="left")
        self.items = self._facts["item"]
        self.popularity: Floats = self._facts["count"].fill_null(0).cast(pl.Float64).to_numpy()
        self._ratings: Floats = self.events["rating"].drop_nulls().to_numpy()
        self.scale: Floats = np.unique(self._ratings)
        """The ratings that occur, from the worst to the best."""
        self._segments: dict[int, Rows] = {}

    def rows(self, ids: Sequence[str]) -> Rows:
        if unknown := [item for item in ids if item not in self._row_of]:
            raise InputError(f"These items are not in your data: {examples(unknown)}.")
        return np.array([self._row_of[item] for item in ids], dtype=np.int64)

    def best_sellers(self, count: int) -> Rows:
        return np.argsort(-self.popularity, kind="stable")[:count]

    def segment_of(self, target: int, count: int) -> Rows:
        """The best sellers of the target's kind, or else those of the people who have it."""
        if target not in self._segments:
            self._segments[target] = self._by_nearness(target)
        return self._segments[target][:count]

    def _by_nearness(self, target: int) -> Rows:
        item = self.items[target]
        if self._catalog is not None and (own := self._catalog[item].categories):
            theirs = self._catalog.frame["categories"].fill_null([]).list
            shared, all_ = (
                each(own).list.len() for each in (theirs.set_intersection, theirs.set_union)
            )
            weights = (shared / all_).to_numpy() ** 2 * (self.popularity + 1)
        else:
            owners = self.events.filter(item=item)["user"].implode()
            had = self.events.filter(pl.col("user").is_in(owners))["item"].to_list()
            weights = np.bincount(self.rows(had), minlength=len(self.items))
        return np.lexsort((-self.popularity, -weights))

    def usual_ratings(self, rows: Rows, rng: np.random.Generator, *, by_item: bool) -> Floats:
        """Normal around the mean of all ratings, or of each item's, and rounded to the scale."""
        if not self.scale.size:
            return np.full(len(rows), np.nan)
        mean, spread = self._mean_and_spread
        if by_item:
            mean = self._facts["mean"].gather(rows).fill_null(mean).to_numpy()
            spread = self._facts["spread"].gather(rows).fill_null(spread).to_numpy()
        drawn = rng.normal(mean, spread, len(rows))
        return np.asarray(
            self.scale[np.searchsorted((self.scale[1:] + self.scale[:-1]) / 2, drawn)]
        )

    def borrowed_times(self, rng: np.random.Generator) -> Floats:
        """The times of a real user's history, moved by up to a month. Missing ones are NaN."""
        times: Floats = np.array(self._times[int(rng.integers(len(self._times)))], np.float64)
        if np.isnan(times).all():
            return times
        first, last = self._period
        earliest = max(first - np.nanmin(times), -_A_MONTH)
        latest = min(last - np.nanmax(times), _A_MONTH)
        return times + int(rng.uniform(earliest, latest))

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self.items)}

    @cached_property
    def _mean_and_spread(self) -> tuple[Any, Any]:
        return self._ratings.mean(), self._ratings.std()

    @cached_property
    def _times(self) -> pl.Series:
        return (
            self.events.group_by("user").agg(pl.col("timestamp").sort()).sort("user")["timestamp"]
        )

    @cached_property
    def _period(self) -> tuple[float, float]:
        times = self.events["timestamp"].drop_nulls().to_numpy()
        return times.min(), times.max()
