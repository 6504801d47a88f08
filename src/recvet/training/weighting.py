"""How much each interaction, item and user counts in the loss."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from recvet.recommenders.inventory import Inventory
from recvet.screening.weighting import event_weights
from recvet.stats.betting import Floats
from recvet.training.settings import Recipe


class Weights:
    def __init__(
        self, inventory: Inventory, groups: Mapping[str, str], recipe: Recipe, seed: int
    ) -> None:
        self.items = against_popularity(inventory.popularity, recipe.popularity)
        self._users = between_groups(groups)
        self.events = np.ones(len(inventory.events))
        if recipe.screen or recipe.denoise:
            self.events = event_weights(
                inventory, seed, suspects=recipe.screen, strays=recipe.denoise
            )

    def of_user(self, user: str | None) -> float:
        return self._users.get(user or "", 1.0)


def against_popularity(popularity: Floats, strength: float) -> Floats:
    """count^−strength, scaled so that the average interaction still weighs 1."""
    weights = np.maximum(popularity, 1) ** -strength
    mean = np.average(weights, weights=popularity) if popularity.any() else 1.0
    return np.asarray(weights / mean)


def between_groups(groups: Mapping[str, str]) -> dict[str, float]:
    """Each group weighs the same in all, and the average user still weighs 1."""
    sizes = Counter(groups.values())
    return {user: len(groups) / len(sizes) / sizes[group] for user, group in groups.items()}
