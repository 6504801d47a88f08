"""`popular`: the same list for everyone, less what they know."""

import numpy as np

from recvet.core.interrupting import interruptible
from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Scores, Taste
from recvet.recommenders.wary import Wary


class Popular(Wary):
    """The inventory has already counted, so there is nothing to learn but whom to count."""

    name = "popular"
    reads = ("k", "user.id", "user.history", "candidates", "explain")

    async def fit(self) -> None:
        with interruptible():
            self.notices += self.weigh()

    def scores(self, taste: Taste) -> Scores:
        return self.popularity

    def contributions(self, taste: Taste, rows: Rows) -> Scores:
        return np.zeros((len(taste.rows), len(rows)))
