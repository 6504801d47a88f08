"""`itemknn`: items that are used by the same people as the user's own."""

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, vstack

from recvet.config.schema import Count
from recvet.recommenders.base import Arrays
from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Scores, Taste
from recvet.recommenders.tuning import RECENCIES, Tunable, TunableSettings

_CELLS_A_BLOCK = 2**22


class ItemKnnSettings(TunableSettings):
    neighbours: Count = 100
    shrink: float = Field(10, ge=0)


class ItemKnn(Tunable):
    """Cosine similarity, shrunk toward 0 where few users stand behind it."""

    name = "itemknn"
    settings_model = ItemKnnSettings
    grid = {"recency": RECENCIES, "shrink": (0, 10, 50, 200), "neighbours": (30, 100, 300)}

    def learn(self) -> None:
        items = len(self.inventory)
        size = max(_CELLS_A_BLOCK // items, 1)
        users_of = csr_array(self.inventory.usage.T)
        blocks = (np.arange(start, min(start + size, items)) for start in range(0, items, size))
        self._likeness = csr_array(vstack([self._nearest(rows, users_of) for rows in blocks]))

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

    def _nearest(self, rows: Rows, users_of: csr_array) -> csr_array:
        norms = np.sqrt(self.inventory.popularity, dtype=np.float32)
        likeness = (users_of[rows] @ self.inventory.usage).toarray()
        likeness /= (np.outer(norms[rows], norms) + self.settings.shrink).clip(1)
        likeness[np.arange(len(rows)), rows] = 0
        if (others := likeness.shape[1] - self.settings.neighbours) > 0:
            np.put_along_axis(likeness, likeness.argpartition(others)[:, :others], 0, axis=1)
        return csr_array(likeness)
