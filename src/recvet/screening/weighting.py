"""How much each interaction should count in training."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from recvet.recommenders.inventory import Inventory
from recvet.screening.audiences import capped
from recvet.screening.screen import Screen
from recvet.stats.betting import Floats

STRAY = 0.75
"""From this strayness on, an interaction is listed as a stray, and counts less."""

_FIRST_TRUST = 3
_ROUNDS = 10


def event_weights(
    inventory: Inventory, seed: int, *, suspects: bool, strays: bool
) -> NDArray[np.float64]:
    """One weight from 0 to 1 for each row of `inventory.events`. Most are exactly 1."""
    return weights_of(Screen(inventory, seed), suspects=suspects, strays=strays)


def weights_of(screen: Screen, *, suspects: bool, strays: bool) -> Floats:
    weights = np.ones(len(screen.inventory.events))
    if suspects and screen.can_judge:
        ledger, suspicion = screen.ledger, screen.suspicion
        weights = capped(ledger, suspicion, user_weights(suspicion)[ledger.users])
    if strays:
        weights *= ((1 - screen.strayness) / (1 - STRAY)).clip(max=1)
    return weights


def user_weights(suspicion: Floats) -> Floats:
    """LoRec's rule (Zhang et al. 2024), but each round costs a user their suspicion.

    In LoRec it costs 1 for all above the mean, and there are always some, even in clean data.
    """
    return weight_of_trust(_FIRST_TRUST - _ROUNDS * suspicion)


def weight_of_trust(trust: Floats) -> Floats:
    """sigmoid(ξ) / sigmoid(3), rounded up to 1 from one half on."""
    weights = expit(trust) / expit(_FIRST_TRUST)
    return np.where(weights > 0.5, 1, weights)
