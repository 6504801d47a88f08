"""Permutation nulls and bootstrap intervals, always by subject. They inform; they never gate."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recvet.stats.betting import Floats

_DRAWS = 499
_DRAWS_AT_ONCE = 50

Spread = Callable[[Floats], Floats]
"""Reduces group means, on the last axis, to one number."""


class GroupMeans(NamedTuple):
    """The column means of a subjects × groups table, and in a row each, how chance moves them."""

    observed: Floats
    shuffled: Floats
    resampled: Floats

    def null(self, spread: Spread) -> dict[str, float]:
        """What `spread` comes to when each subject's group labels are shuffled."""
        draws = spread(self.shuffled)
        return {
            "null_mean": float(draws.mean()),
            "null_95": float(np.quantile(draws, 0.95)),
            "p_value": _p_value(float(spread(self.observed)), draws),
        }

    def interval(self, spread: Spread) -> tuple[float, float]:
        """A 95% percentile interval, widened to hold the estimate: resampling inflates a spread."""
        value = float(spread(self.observed))
        low, high = np.quantile(spread(self.resampled), [0.025, 0.975])
        return min(float(low), value), max(float(high), value)


def group_means(tables: Sequence[Floats], rng: np.random.Generator) -> list[GroupMeans]:
    """For tables that have the same gaps (NaN). They share the draws, which take the most time."""
    subjects, groups = tables[0].shape
    # The last layer counts the cells that are filled.
    cells = np.dstack([*map(np.nan_to_num, tables), ~np.isnan(tables[0])]).reshape(subjects, -1)
    by_cell, places = cells.reshape(subjects * groups, -1), np.arange(subjects * groups)
    everyone, evenly = np.ones(subjects), np.full(subjects, 1 / subjects)

    def with_labels_shuffled() -> Floats:
        order = rng.permuted(places.reshape(subjects, groups), axis=1)
        return by_cell.take(order, axis=0).reshape(subjects, -1)

    totals = [everyone @ cells]
    totals += [everyone @ with_labels_shuffled() for _ in range(_DRAWS)]
    totals += [rng.multinomial(subjects, evenly) @ cells for _ in range(_DRAWS)]
    *sums, counts = np.moveaxis(np.reshape(totals, (len(totals), groups, -1)), -1, 0)
    # A draw can leave a sparse group empty. It then keeps its observed mean.
    means = (np.where(counts > 0, own / counts.clip(1), own[0] / counts[0]) for own in sums)
    return [GroupMeans(own[0], *np.split(own[1:], 2)) for own in means]


def any_difference(differences: csr_array, rng: np.random.Generator) -> float:
    """The p-value of "no item is pushed either way", from subjects × items differences d.

    The statistic is the sum of ⟨d_s, d_t⟩ over s ≠ t, which is |Σd|² less a constant. Under the
    null each subject's d is as likely as −d.
    """
    # An item of one subject alone adds the same to every draw.
    shared = differences[:, np.flatnonzero(np.bincount(differences.indices) > 1)].T.tocsr()
    statistics = []
    for _ in range(0, _DRAWS, _DRAWS_AT_ONCE):
        signs = rng.integers(2, size=(shared.shape[1], _DRAWS_AT_ONCE), dtype=bool) * 2.0 - 1
        sums = shared @ signs
        statistics.append(np.einsum("ij,ij->j", sums, sums))
    observed = np.square(shared.sum(axis=1)).sum()
    return _p_value(float(observed), np.concatenate(statistics)[:_DRAWS])


def _p_value(observed: float, draws: Floats) -> float:
    return float((1 + np.sum(draws >= observed - 1e-12 * max(observed, 1))) / (1 + len(draws)))
