"""What is known of each listed item that bears on whether the user will like it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recvet.core.messages import Item, Request
from recvet.guards.case import Case
from recvet.reading.answers.confidence import Stated, probabilities
from recvet.stats.betting import Floats

SIGNALS = 8
_NEAR_CERTAIN = 0.99


class Signals(NamedTuple):
    """`values` has a row for each of `places`: those of the items that can be hits at all."""

    places: list[int]
    values: Floats


def signals_of(case: Case, request: Request, items: Sequence[Item], stretch: float = 1) -> Signals:
    """A signal that is missing is NaN. The history counts as `stretch` times its length."""
    seen, merit = case.past(case.asked.user).rows, case.merit(request)
    merit_of_seen, spent = merit[seen], set(seen.tolist())
    stated = probabilities([None if i.confidence is None else Stated(i.confidence) for i in items])
    places, values, length = [], [], math.log1p(stretch * len(seen))
    for place, (item, chance) in enumerate(zip(items, stated, strict=True)):
        if (row := case.row(item)) is None or row in spent:
            continue
        spent.add(row)
        # The retriever's scores grow with the history. Their order means the same for everyone.
        ahead = np.count_nonzero(merit > merit[row]) - np.count_nonzero(merit_of_seen > merit[row])
        of_place = 1 / (place + 1), math.log1p(place), item.fallback
        places.append(place)
        values.append((*_of_stated(chance), *of_place, math.log1p(ahead), length))
    return Signals(places, np.array(values, np.float64).reshape(-1, SIGNALS))


def _of_stated(chance: float | None) -> tuple[float, float, float]:
    if chance is None:
        return 0, math.nan, math.nan
    held = min(max(chance, 1 - _NEAR_CERTAIN), _NEAR_CERTAIN)
    return 1, chance, math.log(held / (1 - held))
