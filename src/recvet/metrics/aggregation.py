"""Combining the answers to several candidate orders, so that no order decides."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from recvet.stats.betting import Floats


def borda(rankings: Iterable[Sequence[str]], candidates: int) -> dict[str, int]:
    """Points by item, best first. Rank r earns `candidates` − r + 1, and an omitted item none."""
    points: Counter[str] = Counter()
    for ranking in rankings:
        points.update({key: candidates - index for index, key in enumerate(ranking)})
    return dict(points.most_common())


def stella_update(
    beliefs: Floats, transitions: Floats, positions: Sequence[int], picked: int
) -> Floats:
    """The belief in each item after one round of STELLA (Ma et al. 2023).

    `transitions[i, j]` is how often position j is picked when the true item stands at i.
    `positions` says where each item stood in this round.
    """
    weighed = beliefs * transitions[positions, picked]
    return np.asarray(weighed / weighed.sum())
