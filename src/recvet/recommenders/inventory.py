"""What a recommender knows: the items, by their row in the catalog, and who has used which."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recvet.core.errors import InputError
from recvet.core.messages import Candidate, HistoryItem, Request, User
from recvet.data.candidates import as_candidate
from recvet.data.catalog import Catalog, CatalogItem
from recvet.data.dataset import Dataset
from recvet.language.pack import Pack
from recvet.reading.answers.reader import Reader

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_MOST_STEPS_OF_A_SCALE = 21
_DISLIKED_PART_OF_A_SCALE = 0.4
USUAL_SCALE = (1.0, 5.0)


class Past(NamedTuple):
    """The known items of a history, oldest first."""

    rows: Rows
    is_disliked: Mask

    @property
    def liked(self) -> Rows:
        """All but those with a low rating."""
        return self.rows[~self.is_disliked]

    @property
    def disliked(self) -> Rows:
        return self.rows[self.is_disliked]


@dataclass(eq=False)
class Inventory:
    """`events` has user, row, rating and timestamp, with each user's together and in order."""

    catalog: Catalog
    events: pl.DataFrame
    pack: Pack
    domain: str = "items"

    @classmethod
    def of(cls, data: Dataset, pack: Pack, domain: str = "items") -> "Inventory":
        catalog, events = data.ranked_catalog(), data.interactions
        if events is None:
            if catalog is None:
                raise InputError("A built-in recommender needs data.catalog or data.interactions.")
            kinds = {"user": pl.String, "row": pl.UInt32, "rating": pl.Float64}
            none = pl.DataFrame(schema=kinds | {"timestamp": pl.Float64})
            return cls(catalog, none, pack, domain)
        if catalog is None:
            named = Dataset.load(events.select(id=pl.col("item").unique()).with_columns(title="id"))
            assert named.catalog is not None
            catalog = named.catalog.with_popularity(events["item"])
        rows = catalog.frame.select(item="id").with_row_index("row")
        in_order = events.join(rows, "item").sort("user", "timestamp", "row")
        return cls(catalog, in_order.select("user", "row", "rating", "timestamp"), pack, domain)

    def __len__(self) -> int:
        return len(self.catalog)

    def __getitem__(self, row: int) -> CatalogItem:
        return self.items[row]

    @cached_property
    def items(self) -> list[CatalogItem]:
        return list(self.catalog)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.catalog, self.pack, self.domain)

    @cached_property
    def popularity(self) -> NDArray[np.float64]:
        return self.catalog.frame["popularity"].to_numpy().astype(np.float64)

    @cached_property
    def usage(self) -> csr_array:
        """Users × items, with 1 for every interaction."""
        return self.weighted(np.ones(len(self.events)))

    def weighted(self, weights: NDArray[np.floating]) -> csr_array:
        """Users × items, given a weight for each event."""
        cells = self.events["user"].rle_id().to_numpy(), self.events["row"].to_numpy()
        return csr_array((weights.astype(np.float32), cells), shape=(len(self._spans), len(self)))

    def row_of(self, item: HistoryItem | Candidate) -> int | None:
        """By its id, or else by its title."""
        rows = self.catalog.row_of
        if item.id in rows:
            return rows[item.id]
        return next((rows[key] for key in sorted(self.reader.keys([item])) if key in rows), None)

    def rows_of(self, items: Iterable[HistoryItem | Candidate]) -> Rows:
        rows = (row for item in items if (row := self.row_of(item)) is not None)
        return np.fromiter(dict.fromkeys(rows), np.intp)

    def ratings_of(self, user: User) -> dict[int, float | None]:
        """By row, oldest first: what the training data holds of the user, then the request."""
        pairs = zip(*(column.tolist() for column in self._history(user)), strict=True)
        return {row: None if np.isnan(rating) else rating for row, rating in pairs}

    def past(self, user: User) -> Past:
        rows, ratings = self._history(user)
        return Past(rows, ratings < (_least_liked(self.scale) if self.scale else -np.inf))

    def allowed(self, request: Request, past: Past) -> Mask:
        """Available, new to the user, and among the candidates if there are any."""
        allowed = np.full(len(self), not request.candidates)
        allowed[self.rows_of(request.candidates)] = True
        allowed[past.rows] = False
        allowed &= self.is_available
        return allowed

    def describe(self, row: int, request: Request | None = None) -> Candidate:
        """The item with its facts: as the request offers it, if it does. That text is untrusted."""
        own = as_candidate(self.catalog, row)
        for offered in request.candidates if request else ():
            if self.row_of(offered) == row:
                return own.model_copy(
                    update=offered.model_dump(exclude_defaults=True) | {"id": own.id}
                )
        return own

    def knows(self, user: str) -> bool:
        return user in self._spans

    def forget(self, user: str) -> None:
        """Drop the user's own history. What a model has learned from it stays."""
        if user in self._spans:
            self.events = self.events.filter(pl.col("user") != user)
            for derived in ("_spans", "_columns", "usage"):
                vars(self).pop(derived, None)

    @cached_property
    def scale(self) -> tuple[float, float] | None:
        """The lowest and highest rating. None where they are counts, or only say "liked"."""
        ratings = self.events["rating"].drop_nulls()
        steps = ratings.unique().sort().to_list()
        if not steps:
            return USUAL_SCALE
        if len(steps) == 1 or len(steps) > _MOST_STEPS_OF_A_SCALE:
            return None
        # Data that keeps only fours and fives holds no dislike.
        scale = min(steps[0], USUAL_SCALE[0]), steps[-1]
        # People like most of what they use, while most counts are low. A 0 may be a real "no".
        are_counts = steps[0] >= 1 and (ratings < _least_liked(scale)).sum() > len(ratings) / 2
        return None if are_counts else scale

    @cached_property
    def is_available(self) -> Mask:
        return np.asarray(self.catalog.frame["available"].to_numpy(), np.bool_)

    def _history(self, user: User) -> tuple[Rows, NDArray[np.float64]]:
        """Rows, and their ratings or NaN. A stored history may be long, and is not looped over."""
        start, length = self._spans.get(user.id or "", (0, 0))
        rows, ratings = self._columns
        rows, ratings = rows[start : start + length], ratings[start : start + length]
        named = [(row, item) for item in user.history if (row := self.row_of(item)) is not None]
        is_named = np.zeros(len(self), np.bool_)
        is_named[[row for row, _ in named]] = True
        is_repeated = is_named[rows]
        stored = dict(zip(rows[is_repeated].tolist(), ratings[is_repeated].tolist(), strict=True))
        given: dict[int, float] = {}
        for row, item in named:
            known = given.pop(row, stored.get(row, np.nan))
            given[row] = known if item.rating is None else item.rating
        return (
            np.concatenate([rows[~is_repeated], np.fromiter(given, np.intp)]),
            np.concatenate([ratings[~is_repeated], np.fromiter(given.values(), np.float64)]),
        )

    @cached_property
    def _columns(self) -> tuple[Rows, NDArray[np.float64]]:
        rows, ratings = self.events["row"], self.events["rating"].cast(pl.Float64)
        return rows.to_numpy().astype(np.intp), ratings.to_numpy()

    @cached_property
    def _spans(self) -> dict[str, tuple[int, int]]:
        rows = self.events.with_row_index().group_by("user").agg(pl.col("index").min(), pl.len())
        return {user: (start, length) for user, start, length in rows.iter_rows()}


def _least_liked(scale: tuple[float, float]) -> float:
    low, high = scale
    return low + _DISLIKED_PART_OF_A_SCALE * (high - low)
