"""How many participants it takes to see a difference, by the test that the analysis applies."""

import math
from bisect import bisect_left
from dataclasses import dataclass

from scipy import optimize, stats

ALPHA = 0.05
"""How often any interval of a family of comparisons may miss."""

FEWEST, MOST = 4, 1_000_000


@dataclass(frozen=True)
class Design:
    """With n participants, the difference has the standard error `spread` / √n.

    `groups` is 1 if everyone sees both conditions, and 2 if half see each.
    """

    spread: float
    comparisons: int
    groups: int = 1

    @classmethod
    def within(cls, sd: float, effect_sd: float, ratings: int, comparisons: int) -> "Design":
        """A participant's difference varies with their taste, and with the noise of two means."""
        return cls(math.sqrt(effect_sd**2 + 2 * sd**2 / ratings), comparisons)

    @classmethod
    def between(cls, sd: float, participant_sd: float, ratings: int, comparisons: int) -> "Design":
        return cls(2 * math.sqrt(participant_sd**2 + sd**2 / ratings), comparisons, groups=2)

    def power(self, effect: float, participants: int) -> float:
        """The chance that the interval lies wholly on the effect's side of zero."""
        freedom = participants - self.groups
        critical = stats.t.isf(ALPHA / self.comparisons / 2, freedom)
        shift = abs(effect) * math.sqrt(participants) / self.spread
        return float(stats.nct.sf(critical, freedom, shift))

    def participants(self, effect: float, power: float) -> int | None:
        """The fewest, in equal groups. None if even `MOST` are too few."""
        sizes = range(FEWEST, MOST + 1, self.groups)
        place = bisect_left(sizes, True, key=lambda size: self.power(effect, size) >= power)
        return sizes[place] if place < len(sizes) else None

    def smallest_effect(self, participants: int, power: float) -> float:
        high = self.spread / math.sqrt(participants)
        while self.power(high, participants) < power:
            high *= 2
        return float(optimize.brentq(lambda e: self.power(e, participants) - power, 0, high))
