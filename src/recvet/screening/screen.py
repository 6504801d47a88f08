"""A suspicion for each user, and a strayness for each interaction."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.special import expit

from recvet.recommenders.inventory import Inventory, Rows
from recvet.screening.belonging import Belonging, belonging
from recvet.screening.ledger import Ledger
from recvet.screening.oddities import oddities
from recvet.screening.rings import Rings, rings
from recvet.screening.scales import FEWEST_PEERS, among_peers, evidence, surprise
from recvet.screening.texts import text_vectors
from recvet.screening.twins import twins
from recvet.stats.betting import Floats

_WEIGHT_OF_A_RING = 3
_EVIDENCE_AT_HALF = 12
_STEEPNESS = 4


@dataclass
class Screen:
    """Each part is worked out when it is first read. Users are in the order of the events."""

    inventory: Inventory
    seed: int
    reads_text: bool = True
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.users = self.inventory.events["user"].unique(maintain_order=True)
        self.can_judge = len(self.users) >= FEWEST_PEERS
        if not self.can_judge:
            self.notices.append(
                f"Nothing was screened: it takes {FEWEST_PEERS} users to tell what is usual, and "
                f"there are {len(self.users)}."
            )

    @cached_property
    def suspicion(self) -> Floats:
        """For each user, from 0 to 1. It grows with the evidence, and is no probability."""
        if not self.can_judge:
            return np.zeros(len(self.users))
        odds = (sum(self.signs.values()) / _EVIDENCE_AT_HALF) ** _STEEPNESS
        return np.asarray(odds / (1 + odds))

    @cached_property
    def strayness(self) -> Floats:
        """For each event, from 0 to 1. At 0.5 an item that was dealt at random fits as well."""
        if not self.can_judge:
            return np.zeros(len(self.inventory.events))
        return np.asarray(expit(-self._fit.log_odds))

    @cached_property
    def signs(self) -> dict[str, Floats]:
        """Each user's evidence, by sign."""
        in_ring = surprise(among_peers(self.rings.scores, self.ledger.lengths))
        return self._oddities | {"ring": _WEIGHT_OF_A_RING * evidence(in_ring)}

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.of(self.inventory)

    @cached_property
    def rings(self) -> Rings:
        return rings(self.ledger, np.asarray(sum(self._oddities.values())), self._fit.log_odds)

    @cached_property
    def twins(self) -> tuple[Floats, Rows]:
        return twins(self.ledger)

    @cached_property
    def _oddities(self) -> dict[str, Floats]:
        return oddities(self.ledger, self._fit, self.twins[0])

    @cached_property
    def _fit(self) -> Belonging:
        rows = self.ledger.rows
        texts = text_vectors(self.inventory, rows, self.notices) if self.reads_text else None
        if texts is None:
            texts = np.zeros((len(rows), 0), np.float32)
        return belonging(self.ledger, texts, self.seed)
