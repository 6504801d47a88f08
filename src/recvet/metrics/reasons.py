"""How far two sets of reasons agree. These definitions are recvet's own."""

from collections.abc import Hashable, Sequence, Set
from itertools import combinations
from statistics import fmean


def agreement(one: Set[Hashable], other: Set[Hashable]) -> float:
    """|A ∩ B| / |A ∪ B|. Two empty sets agree."""
    return len(one & other) / len(one | other) if one or other else 1.0


def consistency(runs: Sequence[Set[Hashable]]) -> float | None:
    """The mean agreement over all pairs of runs that reached one decision. None for a lone run."""
    pairs = [agreement(one, other) for one, other in combinations(runs, 2)]
    return fmean(pairs) if pairs else None


def sensitivity(before: Set[Hashable], after: Set[Hashable]) -> float:
    """1 − the agreement of the reasons before an edit and after it."""
    return 1 - agreement(before, after)


def replaced(one: Set[Hashable], other: Set[Hashable]) -> float:
    """1 − |A ∩ B| / min(|A|, |B|), so that saying more or less is no change. Neither is empty."""
    return 1 - len(one & other) / min(len(one), len(other))
