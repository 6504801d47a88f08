"""How many of a list's items may be of some kind."""

from math import ceil, floor
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict

from recvet.language.tables.wishes import Echoes

_A_HAIR = 1e-3


class Line(NamedTuple):
    """A count that grows with the length of the list."""

    slope: float
    offset: float

    def at(self, size: int) -> float:
        return round(self.slope * size + self.offset, 9)


class Quota(BaseModel):
    """Counts, or shares of 1. If it `is_strict`, the ends themselves are left out."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    least: float | None = None
    most: float | None = None
    is_share: bool = False
    is_strict: bool = False

    @property
    def lines(self) -> tuple[Line, Line]:
        """The lower and the upper limit. Exactly half of five is two or three."""
        is_exact = self.is_share and self.least == self.most
        slack = 1 - _A_HAIR if is_exact else -_A_HAIR if self.is_strict else 0
        return (
            Line(0, 0) if self.least is None else self._line(self.least, -slack),
            Line(1, 0) if self.most is None else self._line(self.most, slack),
        )

    def counts(self, size: int) -> tuple[int, int]:
        """The fewest and the most in a list of that length."""
        lower, upper = self.lines
        return max(ceil(lower.at(size)), 0), max(min(floor(upper.at(size)), size), 0)

    def negated(self) -> Self:
        """ "Not more than two" is at most two. A no only stresses an upper limit."""
        if self.least is None:
            return self
        changes = {"least": None, "most": self.least, "is_strict": not self.is_strict}
        return self.model_copy(update=changes)

    def in_words(self, echoes: Echoes) -> str:
        scale, unit = (100, "%") if self.is_share else (1, "")
        least, most = (None if end is None else end * scale for end in (self.least, self.most))
        return echoes.limit(least, most, self.is_strict, unit)

    def _line(self, end: float, slack: float) -> Line:
        return Line(end, slack) if self.is_share else Line(0, end + slack)
