"""`als`: users and items as factors, whose product is the score."""

import numpy as np

from recvet.recommenders.base import Arrays
from recvet.recommenders.factors import RIDGES, FactorSettings, Folding, item_factors, lighter_ridge
from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Scores, Taste
from recvet.recommenders.tuning import RECENCIES, Choice, Tunable


class Als(Tunable):
    """Only the items' factors are kept."""

    name = "als"
    settings_model = FactorSettings
    grid = {
        "recency": RECENCIES,
        "regularization": RIDGES,
        "confidence": (2, 4, 8),
        "factors": (32, 64, 128),
    }

    def suited(self) -> Choice:
        return lighter_ridge(self.inventory.usage, self.settings)

    def learn(self) -> None:
        self._use(item_factors(self.usage(), self.settings, self.parts.seed))

    def learned(self) -> Arrays:
        return {**super().learned(), "factors": self.factors}

    def restore(self, learned: Arrays) -> None:
        super().restore(learned)
        self._use(learned["factors"])

    def scores(self, taste: Taste) -> Scores:
        user = self._folding.user(self.factors[taste.rows], taste.weights)
        return np.asarray(self.factors @ user)

    def contributions(self, taste: Taste, rows: Rows) -> Scores:
        pulls = self._folding.pulls(self.factors[taste.rows], taste.weights)
        return np.asarray(pulls @ self.factors[rows].T)

    def _use(self, factors: Scores) -> None:
        self.factors, self._folding = factors, Folding(factors, self.settings)
