"""`popular`: the same list for everyone, less what they know."""

import numpy as np

from recvet.recommenders.base import Arrays
from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Ranker, Scores, Taste


class Popular(Ranker):
    """The inventory has already counted, so there is nothing to learn."""

    name = "popular"
    reads = ("k", "user.id", "user.history", "candidates", "explain")

    async def fit(self) -> None:
        pass

    def learned(self) -> Arrays:
        return {}

    def restore(self, learned: Arrays) -> None:
        pass

    def scores(self, taste: Taste) -> Scores:
        return self.inventory.popularity

    def contributions(self, taste: Taste, rows: Rows) -> Scores:
        return np.zeros((len(taste.rows), len(rows)))
