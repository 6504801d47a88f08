"""Accuracy of one list against held-out items.

K is always given, never taken from the list. A short list is not padded, and a repeat keeps its
slot and earns nothing. `relevant` must not be empty.
"""

import math
from collections.abc import Collection, Sequence


def _hit_ranks(keys: Sequence[str], relevant: Collection[str], k: int) -> list[int]:
    top = list(keys[:k])
    return sorted(top.index(key) + 1 for key in set(top).intersection(relevant))


def hit(keys: Sequence[str], relevant: Collection[str], k: int) -> float:
    """1 if any of the first K entries is relevant."""
    return float(bool(_hit_ranks(keys, relevant, k)))


def precision(keys: Sequence[str], relevant: Collection[str], k: int) -> float:
    """Hits / K."""
    return len(_hit_ranks(keys, relevant, k)) / k


def recall(keys: Sequence[str], relevant: Collection[str], k: int) -> float:
    """Hits / all relevant items, even where there are more than K."""
    return len(_hit_ranks(keys, relevant, k)) / len(relevant)


def capped_recall(keys: Sequence[str], relevant: Collection[str], k: int) -> float:
    """Hits / the most that there could be, so that a perfect list scores 1 for every user."""
    return len(_hit_ranks(keys, relevant, k)) / min(len(relevant), k)


def mrr(keys: Sequence[str], relevant: Collection[str], k: int) -> float:
    """1 / the rank of the first hit, or 0."""
    ranks = _hit_ranks(keys, relevant, k)
    return 1 / ranks[0] if ranks else 0.0


def ndcg(keys: Sequence[str], relevant: Collection[str], k: int) -> float:
    """Σ 1/log2(rank + 1) over hits, divided by that of a list with min(K, relevant) hits on top."""
    ideal = range(1, min(k, len(relevant)) + 1)
    return _gain(_hit_ranks(keys, relevant, k)) / _gain(ideal)


def _gain(ranks: Sequence[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)
