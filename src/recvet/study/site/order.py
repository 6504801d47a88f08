"""In which order a participant meets the conditions."""

from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")


def balanced(conditions: Sequence[_T], turn: int) -> list[_T]:
    """A row of Williams' square, for an even number of conditions.

    Over that many turns, each stands once in each place, and once right after each other one.
    """
    size = len(conditions)
    steps = ((place + 1) // 2 if place % 2 else -(place // 2) for place in range(size))
    return [conditions[(turn + step) % size] for step in steps]
