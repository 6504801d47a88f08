"""Cutting a log's time into windows, by the clock in UTC."""

import math
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from recvet.core.errors import InputError

_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_NAMES = {"m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_SPAN = re.compile(r"([1-9]\d{0,4}) ?([mhdw])")
_USUAL = ("4w", "1w", "1d", "6h", "1h", "10m")
_ENOUGH, _MOST = 6, 400
_A_MONDAY = 4 * _SECONDS["d"]


@dataclass(frozen=True)
class Windows:
    count: int
    unit: str

    @classmethod
    def over(cls, times: Sequence[float], wanted: str | None) -> Self:
        """Without a wish, the longest usual length that gives enough of them for a chart."""
        for span in [wanted] if wanted else _USUAL:
            if not (match := _SPAN.fullmatch(span.strip())):
                raise InputError(f"The window {span!r} is no length such as 30m, 6h, 1d or 1w.")
            windows = cls(int(match[1]), match[2])
            if (filled := len(set(map(windows.start, times)))) >= _ENOUGH:
                break
        if filled > _MOST:
            raise InputError(
                f"The log fills {filled:,} windows of {windows}, and {_MOST} is the most. Take a "
                "longer --window, or a later --since."
            )
        return windows

    def __str__(self) -> str:
        return f"{self.count}{self.unit}"

    def start(self, moment: float) -> int:
        length = self.count * _SECONDS[self.unit]
        return math.floor((moment - _A_MONDAY) / length) * length + _A_MONDAY

    def label(self, start: int) -> str:
        form = "%Y-%m-%d" if self.unit in "dw" else "%Y-%m-%d %H:%M"
        return datetime.fromtimestamp(start, UTC).strftime(form)

    def axis(self, first: int) -> str:
        return f"{_NAMES[self.unit]} since {self.label(first)} UTC"

    def place(self, start: int, first: int) -> float:
        return (start - first) / _SECONDS[self.unit]


def moment_of(since: str) -> float:
    """A date, or a length of time before now."""
    if match := _SPAN.fullmatch(since.strip()):
        return time.time() - int(match[1]) * _SECONDS[match[2]]
    try:
        moment = datetime.fromisoformat(since.strip())
    except ValueError:
        raise InputError(
            f"--since {since!r} is no date such as 2026-03-01, nor an age such as 7d."
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
