"""An axis with round ticks. Positions are percentages of it, so that a chart fits any screen."""

import math
from collections.abc import Collection
from typing import NamedTuple

_MOST_STEPS = 4
_NARROWEST = 0.04


class Axis(NamedTuple):
    """`first` and `last` count steps from zero."""

    step: float
    first: int
    last: int

    @classmethod
    def over(cls, values: Collection[float]) -> "Axis":
        low, high = min(values), max(values)
        least_step = max(high - low, _NARROWEST) / _MOST_STEPS
        unit = 10.0 ** math.floor(math.log10(least_step))
        step = next(unit * size for size in (1, 2, 2.5, 5, 10) if unit * size >= least_step - 1e-12)
        first = math.floor(low / step + 1e-9)
        return cls(step, first, max(math.ceil(high / step - 1e-9), first + 1))

    def place(self, value: float) -> float:
        share = (value / self.step - self.first) / (self.last - self.first)
        return round(min(max(share, 0), 1) * 100, 2)

    def from_top(self, value: float) -> float:
        """On an upright axis."""
        return round(100 - self.place(value), 2)

    @property
    def ticks_from_top(self) -> list[tuple[float, str]]:
        return [(round(100 - place, 2), text) for place, text in self.ticks]

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = (index * self.step for index in range(self.first, self.last + 1))
        return [(self.place(value), f"{value:.4g}") for value in values]
