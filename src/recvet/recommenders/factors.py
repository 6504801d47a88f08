"""Matrix factorisation for implicit feedback (Hu, Koren and Volinsky, 2008)."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, csr_matrix

from recvet.config.schema import Count
from recvet.core.errors import missing_extra
from recvet.recommenders.base import FITTED
from recvet.recommenders.ranker import Scores
from recvet.recommenders.tuning import Choice, TunableSettings

RIDGES = (15, 30, 60)

_PATTERNS_KEPT = 10
_ROWS_AT_ONCE = 50_000


class FactorSettings(TunableSettings):
    factors: Annotated[Count, FITTED] = 128
    regularization: Annotated[float, FITTED] = Field(30, ge=0.001, le=1_000_000)
    confidence: Annotated[float, FITTED] = Field(4, ge=1, le=1000)
    iterations: Annotated[Count, FITTED] = 15


def lighter_ridge(usage: csr_array, settings: FactorSettings) -> Choice:
    """For small data, where the default would leave nothing but popularity.

    A ridge erases each pattern whose singular value is below ridge / confidence.
    """
    if "regularization" in settings.model_fields_set or not usage.nnz:
        return {}
    from scipy.sparse.linalg import svds  # Slow to import, and every built-in would pay for it.

    values: Any
    if min(usage.shape) > _PATTERNS_KEPT:
        values = svds(usage, _PATTERNS_KEPT, return_singular_vectors=False, random_state=0)
    else:
        values = np.linalg.svd(usage.toarray(), compute_uv=False)
    ridge = round(settings.confidence * max(float(values.min()), 1) / 2, 1)
    return {"regularization": ridge} if ridge < settings.regularization else {}


def item_factors(usage: csr_array, settings: FactorSettings, seed: int) -> Scores:
    """Those of an item that nobody has used are 0."""
    if not usage.nnz:
        return np.zeros((usage.shape[1], settings.factors), np.float32)
    try:
        from implicit.cpu.als import AlternatingLeastSquares
        from threadpoolctl import threadpool_limits
    except ModuleNotFoundError:
        raise missing_extra("Fitting als or hybrid", "models") from None
    # implicit has threads of its own, and BLAS's would fight them.
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(
            settings.factors,
            settings.regularization,
            settings.confidence,
            iterations=settings.iterations,
            random_state=seed,
        )
        model.fit(
            csr_matrix((usage.data, usage.indices, usage.indptr), usage.shape), show_progress=False
        )
    return np.asarray(model.item_factors)


class Folding:
    """Solves for a user's factors from the history at hand, so that none need be kept."""

    def __init__(self, factors: Scores, settings: FactorSettings) -> None:
        self._gram = _gram(factors) + settings.regularization * np.eye(factors.shape[1])
        self._confidence = settings.confidence

    def user(self, known: Scores, weights: Scores) -> Scores:
        """`known` holds the factors of the history's items."""
        return self._solve(known, weights, self._confidence * weights @ known).astype(np.float32)

    def pulls(self, known: Scores, weights: Scores) -> Scores:
        """What each history item adds to the user's factors."""
        return self._solve(known, weights, known.T * (self._confidence * weights)).T

    def _solve(self, known: Scores, weights: Scores, right: Scores) -> Scores:
        from scipy.linalg import solve

        system = self._gram + known.T * ((self._confidence - 1) * weights) @ known
        return np.asarray(solve(system, right, assume_a="pos"))


def _gram(factors: Scores) -> Scores:
    """In single precision it would vary with the number of threads, and so would near ties."""
    blocks = np.array_split(factors, len(factors) // _ROWS_AT_ONCE + 1)
    return np.asarray(sum((wide := block.astype(np.float64)).T @ wide for block in blocks))
