"""Bringing a list closer to its quotas, by the swaps that cost it least."""

import numpy as np

from recvet.stats.betting import Floats

# Without it, a swap that mends little would win for costing next to nothing.
_PRICE_OF_A_SWAP = 0.1


def swapped(
    members: Floats, low: Floats, high: Floats, worth: Floats, length: int, most_swaps: int
) -> list[int]:
    """The places in the pool that make the new list. The first `length` make the old one.

    `members` is pool × groups. Each step takes the swap that mends most for the worth it loses,
    and none is made that leaves the list as far from its quotas as it was.
    """
    listed, others = members[:length], members[length:]
    counts, chosen = listed.sum(axis=0), list(range(length))
    losses = np.maximum(worth[:length, None] - worth[length:], 0) + _PRICE_OF_A_SWAP
    for _ in range(min(most_swaps, len(others))):
        by_adding = 1.0 * (counts < low) - (counts >= high)
        by_removing = 1.0 * (counts > high) - (counts <= low)
        # Where both items are in a group, its count does not move.
        gains = (listed @ by_removing)[:, None] + others @ by_adding
        gains -= (listed * (by_adding + by_removing)) @ others.T
        bargains = gains / losses
        out, into = divmod(int(bargains.argmax()), len(others))
        if bargains[out, into] <= 0:
            break
        counts += others[into] - listed[out]
        chosen[out] = length + into
        losses[out] = losses[:, into] = np.inf
    return sorted(chosen)
