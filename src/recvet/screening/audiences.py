"""Items whose audience leans to the suspect side, though no one in it need stand out alone."""

import numpy as np
from scipy.special import bdtrc

from recvet.screening.ledger import Ledger
from recvet.stats.betting import Floats

_CHANCE = 0.05


def capped(ledger: Ledger, suspicion: Floats, weights: Floats) -> Floats:
    """The events' `weights`, with the more suspect half of the users held to their usual share of
    each item of which they have more than chance explains. Together they may still count as one.

    A short history gives too little evidence to discount its user. But a false alarm here costs
    a few events and not a whole history, so it takes less evidence.
    """
    is_doubted = (suspicion > np.median(suspicion))[ledger.users]
    holders = ledger.of_item(is_doubted).astype(int)
    leans = bdtrc(holders - 1, ledger.audiences[ledger.items], is_doubted.mean()) < _CHANCE
    doubted, trusted = weights * is_doubted, weights * ~is_doubted
    room = (ledger.of_item(trusted) * doubted.sum() / trusted.sum()).clip(1)
    kept = room / np.maximum(ledger.of_item(doubted), room)
    return np.where(is_doubted & leans, weights * kept, weights)
