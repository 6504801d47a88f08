"""Groups that converge on an item. An attacker can vary all else, but not that."""

from typing import NamedTuple

import numpy as np

from recvet.recommenders.inventory import Mask, Rows
from recvet.screening.ledger import Ledger
from recvet.screening.scales import normal_scores
from recvet.stats.betting import Floats

STANCES = ("any", "best", "worst")

_FEWEST_MEMBERS = 3
_WORST = 0.15
_SHARE_OF_STRAYING = 0.4
_SHARE_OF_UNANIMITY = 0.5
_USUAL_KINSHIP = 0.05
_NO_RING = -1.0


class Rings(NamedTuple):
    """For each user, their most suspect group: who takes one of `STANCES` on one item."""

    scores: Floats
    items: Rows
    stances: Rows
    sizes: Rows


def rings(ledger: Ledger, oddness: Floats, log_odds: Floats) -> Rings:
    """A group is suspect if its other members are odd, if the item does not belong in their
    histories, and if more of its audience take the stance than their habits explain."""
    doubts = normal_scores(oddness)[ledger.users] + _SHARE_OF_STRAYING * normal_scores(-log_odds)
    masks = np.ones(len(doubts), np.bool_), ledger.ratings == 1, ledger.ratings <= _WORST
    scores, sizes = np.array([_groups(ledger, mask, doubts) for mask in masks]).swapaxes(0, 1)
    events = np.lexsort((scores.max(axis=0), ledger.users))[np.cumsum(ledger.lengths) - 1]
    stances = scores[:, events].argmax(axis=0)
    return Rings(
        scores[stances, events], ledger.items[events], stances, sizes[stances, events].astype(int)
    )


def _groups(ledger: Ledger, is_member: Mask, doubts: Floats) -> tuple[Floats, Floats]:
    """For each event, the z-score and the size of its item's group."""
    members, of_item = is_member.astype(np.float64), ledger.of_item
    sizes = of_item(members)
    if not is_member.any():
        return np.full(len(sizes), _NO_RING), sizes
    own = members * (doubts - doubts[is_member].mean()) / max(doubts[is_member].std(), 1e-6)
    # Real fans are somewhat alike too. Unless that is allowed for, every large group stands out.
    others = (sizes - 1).clip(1)
    scores = (of_item(own) - own) / np.sqrt(others * (1 + _USUAL_KINSHIP * (others - 1)))
    if not is_member.all():
        habits = ledger.by_user(members)[ledger.users]
        surplus = (sizes - of_item(habits)) / np.sqrt(of_item(habits * (1 - habits)) + 0.5)
        scores += _SHARE_OF_UNANIMITY * surplus.clip(-3, 4)
        scores /= np.hypot(1, _SHARE_OF_UNANIMITY)
    is_ring = is_member & (sizes >= _FEWEST_MEMBERS)
    return np.where(is_ring, scores.clip(_NO_RING), _NO_RING), sizes
