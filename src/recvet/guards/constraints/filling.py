"""From the items that keep the rules to a list that keeps the quotas too."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recvet.core.messages import Item, Request, User
from recvet.guards.case import Case
from recvet.guards.constraints.demands import Demand
from recvet.guards.constraints.mixing import mix
from recvet.guards.constraints.variety import as_quotas
from recvet.reading.wishes.traits import Variety
from recvet.recommenders.inventory import Rows

_MOST_KINDS = 64


class Filled(NamedTuple):
    kept: list[Item]
    added: list[Item]
    unmet: list[Demand]


def filled(case: Case, sound: dict[int, Item], quotas: Sequence[Demand], size: int) -> Filled:
    """`sound` has the items by row, best first. As many as can stay do, in their order."""
    request, rows = _impersonal(case.asked), np.fromiter(sound, np.intp)
    if not quotas:
        kept = list(sound.values())[:size]
        return Filled(
            kept, case.fallback_items(request, case.spare(request, size - len(kept), kept)), []
        )
    quotas = _of_items(case, request, rows, quotas)
    limits = [each.quota for each in quotas if each.quota]
    counts = [np.count_nonzero(each.mask[rows]) for each in quotas]
    ends = [limit.counts(size) for limit in limits]
    if len(rows) == size and all(
        low <= n <= high for n, (low, high) in zip(counts, ends, strict=True)
    ):
        return Filled(list(sound.values()), [], [])
    rows = np.concatenate([rows, _spares(case, request, list(sound.values()), quotas, size)])
    places, unmet = mix(np.array([each.mask[rows] for each in quotas]), limits, size)
    chosen = rows[places]
    kept = [sound[row] for row in chosen.tolist() if row in sound]
    return Filled(
        kept, case.fallback_items(request, chosen[len(kept) :]), [quotas[at] for at in unmet]
    )


def _of_items(case: Case, request: Request, rows: Rows, quotas: Sequence[Demand]) -> list[Demand]:
    plain: list[Demand] = []
    for each in quotas:
        if isinstance(each.rules[0].traits[0], Variety):
            plain += as_quotas(each, case, np.concatenate([rows, case.spare(request, request.k)]))
        else:
            plain.append(each)
    return plain


def _spares(
    case: Case, request: Request, taken: list[Item], quotas: Sequence[Demand], size: int
) -> Rows:
    """The best of each kind of item that the quotas tell apart, in the retriever's order."""
    kinds = [case.allowed]
    for each in quotas:
        if len(kinds) <= _MOST_KINDS:
            halves = (half for kind in kinds for half in (kind & each.mask, kind & ~each.mask))
            kinds = [half for half in halves if half.any()]
    rows = np.concatenate(
        [np.empty(0, np.intp), *(case.spare(request, size, taken, kind) for kind in kinds)]
    )
    return rows[np.argsort(-case.merit(request)[rows], kind="stable")]


def _impersonal(request: Request) -> Request:
    """The guards that withhold words and attributes stand further in, so retrieval gets none."""
    user = User(id=request.user.id, history=request.user.history)
    return request.model_copy(update={"user": user, "messages": []})
