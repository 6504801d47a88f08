"""Rankers that can learn less from suspect users and stray interactions."""

from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import SerializerFunctionWrapHandler, model_serializer
from scipy.sparse import csr_array

from recvet.recommenders.base import FITTED, Arrays, Settings
from recvet.recommenders.ranker import Ranker, RankerSettings, Scores

_SWITCHES = ("screen", "denoise")


class WarySettings(RankerSettings):
    screen: Annotated[bool, FITTED] = False
    denoise: Annotated[bool, FITTED] = False

    @model_serializer(mode="wrap")
    def _only_if_on(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """So that runs and models from before these settings keep their fingerprints."""
        return {key: own for key, own in dump(self).items() if own or key not in _SWITCHES}


class Wary(Ranker):
    """The weights bear on what is learned. A suspect is served from their history like anyone."""

    settings_model: ClassVar[type[Settings]] = WarySettings
    _weights: Scores | None = None
    _trusted_popularity: Scores | None = None

    @property
    def popularity(self) -> Scores:
        trusted = self._trusted_popularity
        return self.inventory.popularity if trusted is None else trusted

    def usage(self) -> csr_array:
        """Users × items, with each interaction's weight. Only for the time of the fit."""
        return (
            self.inventory.usage
            if self._weights is None
            else self.inventory.weighted(self._weights)
        )

    def weigh(self) -> list[str]:
        """Screen the inventory if the settings say so, and tell what came of it."""
        suspects, strays = self.settings.screen, self.settings.denoise
        if not (suspects or strays):
            return []
        # Screening builds on this package, and few fits need it.
        from recvet.screening.screen import Screen
        from recvet.screening.weighting import user_weights, weights_of

        screen = Screen(self.inventory, self.parts.seed)
        weights = weights_of(screen, suspects=suspects, strays=strays)
        self.trust(weights)
        if not screen.can_judge:
            return screen.notices
        lowered = f"{np.sum(weights < 1):,} of {len(weights):,} interactions"
        if suspects:
            lowered += f", among them all of {np.sum(user_weights(screen.suspicion) < 1):,} user(s)"
        return [*screen.notices, f"Screening lowered the weight of {lowered}."]

    def trust(self, weights: Scores) -> None:
        """Let each of the inventory's events count by its weight."""
        rows = self.inventory.events["row"].to_numpy()
        self._weights = weights
        self._trusted_popularity = np.bincount(rows, weights, len(self.inventory)).astype(float)

    def learned(self) -> Arrays:
        trusted = self._trusted_popularity
        return {} if trusted is None else {"trusted_popularity": trusted}

    def restore(self, learned: Arrays) -> None:
        self._trusted_popularity = learned.get("trusted_popularity")
