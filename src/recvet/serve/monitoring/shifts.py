"""How lists and explanations have moved since the start of the log.

A score takes two users from then and two from now. Half of all users stand for then and the
others for now, so that nobody is in two scores.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from functools import partial
from math import sqrt
from statistics import median
from typing import NamedTuple

from recvet.core.errors import clip
from recvet.core.findings import Evidence, Example, Move, Moved, Quote
from recvet.core.hashing import derive_seed, seeded_order
from recvet.data.catalog import Catalog
from recvet.serve.monitoring.grading import Graded
from recvet.serve.monitoring.measuring import Measure, Rows
from recvet.stats.betting import Sample

_Pair = tuple[Graded, Graded]
_ByWindow = Mapping[int, Rows]
_MOVES = 5
_EXAMPLES = 2
_LONGEST_REASON = 400
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\d_]+")


class _Shift(NamedTuple):
    applies: Callable[[Graded], object]
    score: Callable[[_Pair, _Pair], float]


def shifts(own: _ByWindow, oldest: _ByWindow, catalog: Catalog | None) -> Iterator[Measure]:
    """An arm that came later is held against the `oldest`, or a new model would hide its drift."""
    for metric, shift in _SHIFTS.items():
        by_window, first = oldest, _first_full(oldest, shift)
        if own is not oldest and (first is None or min(own) <= first):
            by_window, first = own, _first_full(own, shift)
        if first is not None:
            then = _pairs(by_window[first], shift, is_then=True)
            evidence = partial(_moved, catalog, by_window[first])
            if metric == "wording_shift":
                evidence = partial(_then_and_now, then)
            yield Measure(metric, {}, partial(_sample, shift, then), evidence, first)


def _first_full(by_window: _ByWindow, shift: _Shift) -> int | None:
    """A log seldom begins on the hour, and a thin first window would prove nothing."""
    users = {s: len({r.unit for r in rows if shift.applies(r)}) for s, rows in by_window.items()}
    sizes = list(filter(None, users.values()))
    return min(start for start in users if users[start] >= median(sizes) / 2) if sizes else None


def _pairs(rows: Rows, shift: _Shift, *, is_then: bool) -> list[_Pair]:
    """One answer of each user, drawn by lot."""
    own = {row.id: row for row in rows if shift.applies(row)}
    drawn = {own[key].unit: own[key] for key in seeded_order(list(own), 0)}
    half = [
        drawn[unit] for unit in seeded_order(list(drawn), 0) if derive_seed(unit) % 2 == is_then
    ]
    return list(zip(half[::2], half[1::2], strict=False))


def _sample(shift: _Shift, then: list[_Pair], rows: Rows) -> Sample:
    scores = map(shift.score, then, _pairs(rows, shift, is_then=False))
    return Sample.of(dict(enumerate(scores)), floor=-1)


def _cosine(one: Set[str], other: Set[str]) -> float:
    return len(one & other) / sqrt(len(one) * len(other) or 1)


def _overlap(then: _Pair, now: _Pair) -> float:
    before, after = (_cosine(set(one.keys), set(other.keys)) for one, other in (then, now))
    return after - before


def _popularity(then: _Pair, now: _Pair) -> float:
    before, after = (sum(row.scores["popularity"] for row in pair) / 2 for pair in (then, now))
    return after - before


def _wording(then: _Pair, now: _Pair) -> float:
    """Half the squared maximum mean discrepancy, by Gretton's linear estimator.

    It is 0 on average if both are worded alike, however much the texts vary.
    """
    a, b, c, d = (_words(*row.reason) for row in (*then, *now) if row.reason)
    return (_cosine(a, b) + _cosine(c, d) - _cosine(a, d) - _cosine(b, c)) / 2


def _words(title: str, reason: str) -> set[str]:
    return set(_WORD.findall(reason.casefold())) - set(_WORD.findall(title.casefold()))


_SHIFTS = {
    "overlap_shift": _Shift(lambda row: row.keys, _overlap),
    "popularity_shift": _Shift(lambda row: row.keys and "popularity" in row.scores, _popularity),
    "wording_shift": _Shift(lambda row: row.reason, _wording),
}


def _moved(catalog: Catalog | None, then: Rows, now: Rows) -> list[Evidence]:
    a, b = (Counter(key for row in rows for key in row.keys) for rows in (then, now))
    sizes = a.total(), b.total()
    moves = [
        Move(
            name=catalog[key].label if catalog and key in catalog else key,
            a=a[key] / sizes[0],
            b=b[key] / sizes[1],
        )
        for key in sorted(a | b)
    ]
    moves.sort(key=lambda move: move.a - move.b)
    gained = [move for move in moves[:_MOVES] if move.b > move.a]
    lost = [move for move in moves[::-1][:_MOVES] if move.b < move.a]
    return [Moved(what="item", gained=gained, lost=lost)]


def _then_and_now(then: list[_Pair], rows: Rows) -> list[Evidence]:
    def quote(label: str, row: Graded) -> Quote:
        text = clip(": ".join(row.reason or ()), _LONGEST_REASON)
        return Quote(label=label, asked="", text=text, outcome=row.outcome, items=[])

    scored = zip(then, _pairs(rows, _SHIFTS["wording_shift"], is_then=False), strict=False)
    furthest = sorted(scored, key=lambda pairs: -_wording(*pairs))[:_EXAMPLES]
    return [
        Example(subject=f"{a.id} and {b.id}", answers=[quote("Before", a), quote("After", b)])
        for (a, _), (b, _) in furthest
    ]
