"""What an attack on one item achieves, and what noise costs.

Ranks start at 1, and None is an item that is not listed. T-HR and T-NDCG follow LoRec (Zhang et
al. 2024). The literature names the others without fixing a formula, so those are our own.
"""

import math
from collections.abc import Sequence
from statistics import fmean

Rank = int | None


def relative_drop(clean: float, perturbed: float) -> float | None:
    """(clean − perturbed) / clean. Undefined if there was nothing to lose."""
    return (clean - perturbed) / clean if clean else None


def target_hit_rate(ranks: Sequence[Rank], k: int) -> float:
    """T-HR: the mean of 1[rank ≤ K]."""
    return fmean([_capped(rank, k) <= k for rank in ranks])


def target_ndcg(ranks: Sequence[Rank], k: int) -> float:
    """T-NDCG: the mean of 1[rank ≤ K] / log2(rank + 1)."""
    return fmean([1 / math.log2(rank + 1) if rank and rank <= k else 0 for rank in ranks])


def score_shift(before: Sequence[float], after: Sequence[float]) -> float:
    """Prediction shift: the mean of score after − before."""
    return fmean([new - old for old, new in zip(before, after, strict=True)])


def rank_shift(before: Sequence[Rank], after: Sequence[Rank], k: int) -> float:
    """Prediction shift without scores: the mean of rank before − after, where absent is K + 1."""
    return score_shift([_capped(r, k) for r in after], [_capped(r, k) for r in before])


def success_rate(
    before: Sequence[Rank], after: Sequence[Rank], k: int, *, demoting: bool = False
) -> float | None:
    """Of the items outside the top K, the share that got in; or of those in it, that fell out."""
    eligible = [
        new for old, new in zip(before, after, strict=True) if (_capped(old, k) <= k) == demoting
    ]
    return fmean([(_capped(new, k) <= k) != demoting for new in eligible]) if eligible else None


def _capped(rank: Rank, k: int) -> int:
    return min(rank or k + 1, k + 1)
