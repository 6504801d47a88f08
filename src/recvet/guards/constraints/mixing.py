"""Choosing the longest, and then the best, list that keeps within quotas."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recvet.reading.wishes.quotas import Quota

Members = NDArray[np.bool_]
"""Quotas × items, the best item first: whether the quota counts the item."""

_MOST_SECONDS = 1.0


class Mix(NamedTuple):
    """`places` are those of the chosen items. `unmet` are those of the quotas that fall short."""

    places: list[int]
    unmet: list[int]


def mix(members: Members, quotas: Sequence[Quota], size: int) -> Mix:
    """No upper limit is ever broken. Lower ones yield only if no list of any length meets them."""
    places: list[int] = []
    for eased in _easings(members, quotas, size):
        if places := _in_order(members, eased, size) or _exactly(members, eased, size):
            break
    counts = members[:, places].sum(axis=1)
    fewest = (quota.counts(len(places) or size)[0] for quota in quotas)
    return Mix(places, [at for at, least in enumerate(fewest) if counts[at] < least])


def _easings(members: Members, quotas: Sequence[Quota], size: int) -> Iterator[list[Quota]]:
    """A count asks for no more than there is. Then the lower limits go, the last one first."""
    eased = list(quotas)
    for at, quota in enumerate(quotas):
        there_is = min(int(members[at].sum()), size)
        if not quota.is_share and quota.counts(size)[0] > there_is:
            eased[at] = Quota(least=there_is, most=quota.counts(size)[1])
    yield eased
    for at, quota in reversed(list(enumerate(eased))):
        if quota.least is not None:
            eased[at] = quota.model_copy(update={"least": None})
            yield eased


def _in_order(members: Members, quotas: Sequence[Quota], size: int) -> list[int]:
    """Each item in turn, if it leaves room for what is still owed. It may miss a way: then []."""
    ends = [quota.counts(size) for quota in quotas]
    owed, room = [least for least, _ in ends], [most for _, most in ends]
    places: list[int] = []
    for place, counted in enumerate(members.T.tolist()):
        if len(places) == size:
            break
        then_owed = [max(each - is_in, 0) for each, is_in in zip(owed, counted, strict=True)]
        then_room = [each - is_in for each, is_in in zip(room, counted, strict=True)]
        if min(then_room, default=0) >= 0 and (
            sum(then_owed) < size - len(places) or then_owed != owed
        ):
            places.append(place)
            owed, room = then_owed, then_room
    return places if len(places) == size and not any(owed) else []


def _exactly(members: Members, quotas: Sequence[Quota], size: int) -> list[int]:
    """As an integer program, in which one more item outweighs any gain in rank."""
    from scipy.optimize import Bounds, LinearConstraint, milp  # Slow to import, and seldom needed.

    count = members.shape[1]
    if not count:
        return []
    constraints = [LinearConstraint(np.ones((1, count)), 0, size)]
    for counted, quota in zip(members, quotas, strict=True):
        lower, upper = quota.lines
        constraints.append(LinearConstraint([counted - float(lower.slope)], lower.offset, np.inf))
        constraints.append(LinearConstraint([counted - float(upper.slope)], -np.inf, upper.offset))
    found = milp(
        np.arange(count) - count * (size + 1.0),
        constraints=constraints,
        integrality=np.ones(count, np.intp),
        bounds=Bounds(0, 1),
        options={"time_limit": _MOST_SECONDS, "mip_rel_gap": 0},
    )
    return [] if found.x is None else [int(place) for place in np.flatnonzero(found.x > 0.5)]
