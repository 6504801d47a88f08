"""`als`: matrix factorisation for implicit feedback (Hu, Koren and Volinsky, 2008)."""

import numpy as np
from pydantic import Field
from scipy.linalg import solve
from scipy.sparse import csr_matrix

from recvet.config.schema import Count
from recvet.core.errors import missing_extra
from recvet.recommenders.base import Arrays
from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Ranker, RankerSettings, Scores, Taste


class AlsSettings(RankerSettings):
    factors: Count = 64
    regularization: float = Field(30, gt=0)
    confidence: float = Field(4, ge=1)
    iterations: Count = 15


class Als(Ranker):
    """Only the items' factors are kept. A user's are solved for, from the history at hand."""

    name = "als"
    settings_model = AlsSettings

    async def fit(self) -> None:
        try:
            from implicit.cpu.als import AlternatingLeastSquares
            from threadpoolctl import threadpool_limits
        except ModuleNotFoundError:
            raise missing_extra("Fitting als", "models") from None
        settings, usage = self.settings, self.inventory.usage
        factors = np.zeros((len(self.inventory), settings.factors), np.float32)
        if usage.nnz:
            # implicit has threads of its own, and BLAS's would fight them.
            with threadpool_limits(1, "blas"):
                model = AlternatingLeastSquares(
                    settings.factors,
                    settings.regularization,
                    settings.confidence,
                    iterations=settings.iterations,
                    random_state=self.parts.seed,
                )
                model.fit(
                    csr_matrix((usage.data, usage.indices, usage.indptr), usage.shape),
                    show_progress=False,
                )
            factors = model.item_factors
        self.restore({"factors": factors})

    def learned(self) -> Arrays:
        return {"factors": self.factors}

    def restore(self, learned: Arrays) -> None:
        self.factors = learned["factors"]
        ridge = self.settings.regularization * np.eye(self.factors.shape[1])
        self._gram = self.factors.T @ self.factors + ridge

    def scores(self, taste: Taste) -> Scores:
        return np.asarray(self.factors @ self._pulls(taste).sum(axis=0).astype(np.float32))

    def contributions(self, taste: Taste, rows: Rows) -> Scores:
        return np.asarray(self._pulls(taste) @ self.factors[rows].T)

    def _pulls(self, taste: Taste) -> Scores:
        """What each history item adds to the user's factors."""
        known = self.factors[taste.rows]
        confidence = self.settings.confidence * taste.weights
        system = self._gram + known.T * (confidence - taste.weights) @ known
        return np.asarray(solve(system, known.T * confidence, assume_a="pos").T)
