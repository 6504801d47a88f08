"""How much of a list can be checked. Saying less, or naming unknown titles, is no way to pass."""

from collections.abc import Iterable
from itertools import compress

from recvet.core.messages import Request
from recvet.core.observations import Observation
from recvet.stats.betting import Sample

MOST_UNCHECKED = 0.1


def due(request: Request) -> int:
    """How long the list should be: three candidates cannot fill ten slots."""
    return min(request.k, len(request.candidates) or request.k)


def unchecked_share(answer: Observation, checked: Iterable[bool], length: int) -> float:
    """The share of `length` slots that are missing, repeat an item, or were not `checked`."""
    keys = {slot.key for slot in compress(answer.top, checked)}
    return 1 - len(keys) / max(length, len(answer.top), 1)


def too_unchecked(shares: Sample) -> str | None:
    """Why a finding cannot pass, given each subject's `unchecked_share`."""
    if not shares or round(shares.mean, 9) <= MOST_UNCHECKED:
        return None
    return (
        f"{shares.mean:.0%} of the list is missing, repeated, or holds titles that your catalog "
        "cannot vouch for."
    )
