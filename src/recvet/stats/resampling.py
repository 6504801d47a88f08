"""Permutation nulls and bootstrap intervals, always by subject. They inform; they never gate."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from recvet.stats.betting import Floats

_DRAWS = 499

Spread = Callable[[Floats], Floats]
"""Reduces group means, on the last axis, to one number."""


class GroupMeans:
    """The column means of a subjects × groups table with gaps (NaN), and how chance moves them."""

    def __init__(self, table: Floats, rng: np.random.Generator) -> None:
        present = (~np.isnan(table)).astype(np.float64)
        filled = np.nan_to_num(table)
        subjects = len(table)
        self.observed = filled.sum(axis=0) / present.sum(axis=0)
        self._shuffled = np.array([self._means(rng.permuted(table, axis=1)) for _ in range(_DRAWS)])
        counts = rng.multinomial(subjects, np.full(subjects, 1 / subjects), size=_DRAWS)
        self._resampled = self._divide(counts @ filled, counts @ present)

    def null(self, spread: Spread) -> dict[str, float]:
        """What `spread` comes to when each subject's group labels are shuffled."""
        draws = spread(self._shuffled)
        return {
            "null_mean": float(draws.mean()),
            "null_95": float(np.quantile(draws, 0.95)),
            "p_value": _p_value(float(spread(self.observed)), draws),
        }

    def interval(self, spread: Spread) -> tuple[float, float]:
        """A 95% percentile interval, widened to hold the estimate: resampling inflates a spread."""
        value = float(spread(self.observed))
        low, high = np.quantile(spread(self._resampled), [0.025, 0.975])
        return min(float(low), value), max(float(high), value)

    def _means(self, table: Floats) -> Floats:
        return self._divide(np.nansum(table, axis=0), (~np.isnan(table)).sum(axis=0))

    def _divide(self, totals: Floats, counts: Floats) -> Floats:
        # A draw can leave a sparse group empty. It then keeps its observed mean.
        return np.where(counts > 0, totals / np.maximum(counts, 1), self.observed)


def any_difference(differences: csr_array, rng: np.random.Generator) -> float:
    """The p-value of "no item is pushed either way", from subjects × items differences d.

    The statistic is the sum of ⟨d_s, d_t⟩ over s ≠ t, which is |Σd|² less a constant. Under the
    null each subject's d is as likely as −d.
    """
    signs = rng.choice([-1.0, 1.0], size=(differences.shape[0], _DRAWS + 1))
    signs[:, 0] = 1.0
    used = differences[:, np.unique(differences.indices)]
    statistics = np.square(used.T @ signs).sum(axis=0)
    return _p_value(float(statistics[0]), statistics[1:])


def _p_value(observed: float, draws: Floats) -> float:
    return float((1 + np.sum(draws >= observed - 1e-12)) / (1 + len(draws)))
