"""What a line's `rules` mean. This shares no code with the guard."""

import operator
import re
from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

K = 10

Mask = NDArray[np.bool_]
Limit = tuple[Mask, int, int]
"""Of these items a list has at least so many, and at most so many."""

_RULE = re.compile(r"(no|only|at most|at least|exactly)(?: (\d+)(%?))? (.+)")
_TEST = re.compile(r"(\w+) ?(<=|>=|<|>|=) ?(.+)")
_SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


class Meaning(NamedTuple):
    """Rules that mean the same compare equal."""

    left: bytes
    limits: dict[bytes, tuple[int, int]]

    @classmethod
    def of(cls, left: Mask, limits: Iterable[Limit]) -> "Meaning":
        limits = list(limits)
        for items, least, most in limits:
            left = left & (items if least >= K else ~items if most == 0 else True)
        merged: dict[bytes, tuple[int, int]] = {}
        for items, least, most in limits:
            if least < K and most > 0:
                low, high = merged.get(key := (items & left).tobytes(), (0, K))
                merged[key] = max(low, least), min(high, most)
        return cls(left.tobytes(), merged)


def meaning(rules: str, table: pl.DataFrame) -> Meaning:
    left, limits = np.ones(len(table), np.bool_), []
    for rule in () if rules in ("", "none") else rules.split(";"):
        found = _RULE.fullmatch(rule.strip())
        if not found or (found[1] in ("no", "only")) == bool(found[2]):
            raise ValueError(f"{rule!r} is no rule")
        verb, number, percent, items = found.groups()
        options = (option.split("&") for option in items.split("|"))
        holds = pl.any_horizontal(
            pl.all_horizontal(_condition(each.strip(), table) for each in option)
            for option in options
        )
        met = table.select((~holds if verb == "no" else holds).fill_null(False)).to_series()
        if number is None:
            left &= met.to_numpy()
            continue
        count = int(number) * K / 100 if percent else int(number)
        ends = {"at most": (0, floor(count)), "at least": (ceil(count), K)}
        limits.append((met.to_numpy(), *ends.get(verb, (floor(count), ceil(count)))))
    return Meaning.of(left, limits)


def _condition(words: str, table: pl.DataFrame) -> pl.Expr:
    if words.startswith("!"):
        return ~_condition(words[1:], table)
    if words in table.columns:
        return pl.col(words).is_in(["yes", "ja"])
    column, sign, value = (
        found.groups() if (found := _TEST.fullmatch(words)) else ("genres", "", words)
    )
    if column not in table.columns:
        raise ValueError(f"the catalog has no column {column!r}")
    if value[0].isdigit():
        numbers = pl.col(column).str.replace(",", ".").cast(pl.Float64)
        return pl.Expr.alias(_SIGNS[sign](numbers, float(value)), column)
    holds = pl.col(column).str.split("|").list.contains(value)
    if not table.select(holds.any()).item():
        raise ValueError(f"no item has the {column} {value!r}")
    return holds
