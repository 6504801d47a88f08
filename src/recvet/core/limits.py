"""Limits on the size and depth of what others wrote. docs/limits.md gives the reasons."""

from collections.abc import Iterable

LARGEST_REPLY = 8 * 2**20
LONGEST_FIELD = 1_000_000
MOST_ITEMS = 100_000
MOST_COLUMNS = 20_000
LONGEST_CELL = 10_000_000
MOST_WISHES = 250
MOST_WITHDRAWALS = 100
# Pydantic reads JSON only 200 levels deep, and whatever is taken in must fit into the store.
DEEPEST = 100

TOO_DEEP = f"is nested deeper than the limit of {DEEPEST} levels"
TOO_LONG = f"is longer than the limit of {LONGEST_FIELD:,} characters"

_CONTAINERS = (dict, list, tuple, set, frozenset)


def is_too_deep(value: object) -> bool:
    """Level by level, so that neither depth nor a list that holds itself can do harm."""
    level: Iterable[object] = [value]
    for _ in range(DEEPEST + 1):
        containers = {id(each): each for each in level if isinstance(each, _CONTAINERS)}
        if not containers:
            return False
        level = [
            inner
            for each in containers.values()
            for inner in (each.values() if isinstance(each, dict) else each)
        ]
    return True


def may_be_too_deep(written: str, start: int = 0, end: int | None = None) -> bool:
    """A quick look at the JSON's text, which spares most values the walk."""
    return written.count("[", start, end) + written.count("{", start, end) > DEEPEST
