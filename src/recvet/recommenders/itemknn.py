"""`itemknn`: items that are used by the same people as the user's own."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, vstack

from recvet.config.schema import Count
from recvet.recommenders.base import FITTED, Arrays
from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Scores, Taste
from recvet.recommenders.tuning import RECENCIES, Tunable, TunableSettings

_CELLS_A_BLOCK = 2**22


class ItemKnnSettings(TunableSettings):
    neighbours: Annotated[Count, FITTED] = 100
    shrink: Annotated[float, FITTED] = Field(10, ge=0)


class ItemKnn(Tunable):
    """Cosine similarity, shrunk toward 0 where few users stand behind it."""

    name = "itemknn"
    settings_model = ItemKnnSettings
    grid = {"recency": RECENCIES, "neighbours": (10, 20, 100, 300), "shrink": (0, 3, 10, 50)}

    def learn(self) -> None:
        items = len(self.inventory)
        size = max(_CELLS_A_BLOCK // items, 1)
        # A product of two roots, so that a user of half the weight counts as half a user.
        usage = self.usage().sqrt()
        users_of = csr_array(usage.T)
        blocks = (np.arange(start, min(start + size, items)) for start in range(0, items, size))
        nearest = [self._nearest(rows, csr_array(users_of[rows] @ usage)) for rows in blocks]
        self._likeness = csr_array(vstack(nearest))

    def learned(self) -> Arrays:
        parts = {part: getattr(self._likeness, part) for part in ("data", "indices", "indptr")}
        return {**super().learned(), **parts}

    def restore(self, learned: Arrays) -> None:
        super().restore(learned)
        parts = learned["data"], learned["indices"], learned["indptr"]
        self._likeness = csr_array(parts, shape=(len(self.inventory),) * 2)

    def scores(self, taste: Taste) -> Scores:
        return np.asarray(taste.weights @ self._likeness[taste.rows])

    def contributions(self, taste: Taste, rows: Rows) -> Scores:
        return np.asarray(taste.weights[:, None] * self._likeness[taste.rows][:, rows].toarray())

    def _nearest(self, rows: Rows, likeness: csr_array) -> csr_array:
        """`likeness` comes as the number of users whom `rows` share with each item."""
        norms = np.sqrt(self.popularity, dtype=np.float32)
        own, others = np.repeat(rows, np.diff(likeness.indptr)), likeness.indices
        likeness.data *= (own != others) / (norms[own] * norms[others] + self.settings.shrink)
        for values in np.split(likeness.data, likeness.indptr[1:-1]):
            if (surplus := len(values) - self.settings.neighbours) > 0:
                values[values.argpartition(surplus)[:surplus]] = 0
        likeness.eliminate_zeros()
        # A copy, or the memory of all that was dropped would stay in use.
        return likeness.copy()
