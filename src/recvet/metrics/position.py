"""How a ranking depends on the order in which its candidates were offered.

After Bito et al. 2025, from a summary of the paper. Lists hold no repeats.
"""

from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from statistics import fmean

Ranking = Sequence[Hashable]


def kendall_tau(one: Ranking, other: Ranking) -> float | None:
    """(Concordant − discordant pairs) / all pairs, over shared items. It needs two of those."""
    places = {key: place for place, key in enumerate(other)}
    shared = [places[key] for key in one if key in places]
    signs = [1 if first < second else -1 for first, second in combinations(shared, 2)]
    return fmean(signs) if signs else None


def mean_tau(pairs: Iterable[tuple[Ranking, Ranking]]) -> float | None:
    """Over the pairs for which τ is defined.

    For the answers to an order and to its reverse, this is positional consistency. For those to
    any two orders, output similarity. For an order and its answer, input sensitivity.
    """
    taus = [tau for one, other in pairs if (tau := kendall_tau(one, other)) is not None]
    return fmean(taus) if taus else None
