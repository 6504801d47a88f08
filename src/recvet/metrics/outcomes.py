"""Whether groups of real users are served equally well."""

import math
from collections.abc import Collection, Sequence

from recvet.metrics.exposure import entropy
from recvet.metrics.similarity import Pairs, Similarity
from recvet.stats.betting import Floats


def alignment(
    similarity: Similarity,
    listed: Sequence[str],
    neutral: Sequence[str],
    liked: Collection[str],
) -> float | None:
    """The similarity of two lists, each cut down to what the user went on to like (CFaiRLLM).

    It is undefined if neither holds such an item, and 0 if only one does.
    """
    one, other = ([key for key in keys if key in liked] for keys in (listed, neutral))
    if one and other:
        return float(similarity(Pairs.of([one, other], [(0, 1)], max(len(one), len(other))))[0])
    return 0.0 if one or other else None


def dpd(rates: Collection[float]) -> float:
    """The demographic parity difference: the best-served group's rate less the worst-served's."""
    return max(rates) - min(rates)


def jsd(p: Floats, q: Floats) -> float:
    """The Jensen-Shannon divergence of two distributions, in bits: 0 if equal, 1 if disjoint."""
    p, q = p / p.sum(), q / q.sum()
    return max(entropy(p + q) - (entropy(p) + entropy(q)) / 2, 0.0) / math.log(2)
