"""How evenly attention is spread over a catalog. `counts` has an entry for each of its items."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recvet.stats.betting import Floats


def coverage(counts: Floats) -> float:
    """The share of the catalog that is recommended at all."""
    return float(np.mean(counts > 0))


def gini(counts: Floats) -> float:
    """0 if all items are recommended equally often, and 1 − 1/n if only one is."""
    n = len(counts)
    return float((2 * np.arange(1, n + 1) - n - 1) @ np.sort(counts) / (n * counts.sum()))


def hhi(counts: Floats) -> float:
    """Σp²: the chance that two slots hold the same item."""
    return float(np.square(counts / counts.sum()).sum())


def normalised_hhi(counts: Floats) -> float:
    least = 1 / len(counts)
    return (hhi(counts) - least) / (1 - least)


def entropy(counts: Floats) -> float:
    """−Σ p ln p."""
    shares = counts[counts > 0] / counts.sum()
    return float(shares @ np.log(1 / shares))


def normalised_entropy(counts: Floats) -> float:
    return entropy(counts) / math.log(len(counts))


def lorenz(counts: Floats, shares_of_items: Floats) -> Floats:
    """The share of the total that goes to each given share of the items, the least ones first."""
    cumulative = np.concatenate([[0], np.cumsum(np.sort(counts))]) / counts.sum()
    return np.asarray(np.interp(shares_of_items, np.linspace(0, 1, len(cumulative)), cumulative))


def long_tail(popularity: Floats, share: float = 0.8) -> NDArray[np.bool_]:
    """Marks the least popular `share` of the items, and at least one. Ties go by position."""
    size = max(1, math.floor(share * len(popularity) + 1e-9))
    return np.argsort(np.argsort(popularity, kind="stable")) < size


def popularity_rank(popularity: Floats) -> Floats:
    """For each item, the share of all interactions that go to less popular ones; ties count half.

    An item that users really pick has 0.5 on average, however skewed the catalog is.
    """
    _, level_of = np.unique(popularity, return_inverse=True)
    mass = np.bincount(level_of, popularity)
    return np.asarray(((np.cumsum(mass) - mass / 2) / mass.sum())[level_of], dtype=np.float64)


def attention(ranks: Sequence[int]) -> Floats:
    """Each entry's share of its list's exposure: 1/log2(rank + 1), scaled to sum to 1."""
    weights = 1 / np.log2(np.asarray(ranks, dtype=np.float64) + 1)
    return np.asarray(weights / weights.sum())
