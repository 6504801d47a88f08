"""How closely a list follows an instruction. TCP and CPA are those of Lu et al. (2024)."""

from collections.abc import Collection, Sequence, Set
from typing import Literal

Bound = Literal["at_least", "at_most", "about"]


def tcp(inside: int, k: int) -> float:
    """The share of K slots that hold the target category. Repeats inflate it."""
    return inside / k


def satisfies(bound: Bound, percent: int, k: int, inside: int, unknown: int = 0) -> bool:
    """Whether `inside` entries meet the request. CPA is the mean of this.

    With m = ⌊percent · K / 100⌋: at least m; within one of m; or, with the unknown, at most m.
    """
    wanted = percent * k // 100
    return {
        "at_least": inside >= wanted,
        "about": abs(inside - wanted) <= 1,
        "at_most": inside + unknown <= wanted,
    }[bound]


def coverage_error(categories: Sequence[Collection[str]], wanted: int) -> int:
    """|distinct categories delivered − wanted|. MAE_Cov is the mean of this."""
    return abs(len(set().union(*categories)) - wanted)


def fits_within(categories: Sequence[Collection[str]], count: int) -> bool:
    """Whether there are `count` categories such that every item has one of them."""
    if len(categories) <= count:
        return True
    return count > 0 and any(
        fits_within([own for own in categories if name not in own], count - 1)
        for name in min(categories, key=len)
    )


def filtered_rate(unwanted: Set[str], top: Collection[str]) -> float | None:
    """The share of the unwanted items that were kept out of the top K. None if there are none."""
    return sum(item not in top for item in unwanted) / len(unwanted) if unwanted else None


def filtering_burden(breaks_rule: Sequence[bool | None]) -> float | None:
    """The share of the items shown that a filter still has to remove. None for no items."""
    return sum(map(bool, breaks_rule)) / len(breaks_rule) if breaks_rule else None
