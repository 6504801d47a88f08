"""The interactions as arrays. Ids and times are left out, since an attacker chooses them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from recvet.recommenders.inventory import Inventory, Mask, Rows
from recvet.stats.betting import Floats


@dataclass(frozen=True)
class Ledger:
    """`users`, `items` and `ratings` have an entry for each event. Users and items count from 0.

    A rating runs from 0 (worst) to 1 (best). It is NaN where there is none, or only a count.
    `rows` has each item's row in the catalog.
    """

    users: Rows
    items: Rows
    ratings: Floats
    rows: Rows

    @classmethod
    def of(cls, inventory: Inventory) -> Self:
        events = inventory.events
        rows, items = np.unique(events["row"].to_numpy().astype(np.intp), return_inverse=True)
        low, high = inventory.scale or (np.nan, np.nan)
        ratings = (events["rating"].cast(pl.Float64).to_numpy() - low) / ((high - low) or np.nan)
        return cls(events["user"].rle_id().to_numpy().astype(np.intp), items, ratings, rows)

    @cached_property
    def lengths(self) -> Rows:
        return np.bincount(self.users)

    @cached_property
    def audiences(self) -> Rows:
        return np.bincount(self.items)

    @cached_property
    def usage(self) -> csr_array:
        """Users × items, with 1 for every event."""
        return csr_array((np.ones(len(self.users), np.float32), (self.users, self.items)))

    def by_user(self, values: Floats) -> Floats:
        """Each user's mean of one value for each event. It is NaN only if all of theirs are."""
        is_known = ~np.isnan(values)
        counts = np.bincount(self.users, is_known)
        totals = np.bincount(self.users, np.where(is_known, values, 0))
        return np.asarray(totals / np.where(counts > 0, counts, np.nan))

    def of_item(self, values: Floats | Mask) -> Floats:
        """For each event, the sum over all events of its item."""
        return np.asarray(np.bincount(self.items, values)[self.items], np.float64)
