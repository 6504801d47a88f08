"""All that `confidence` learns: the groups, the calibrators, and a threshold for each group."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from recvet.guards.confidence.calibrator import Calibrator, Judged
from recvet.guards.validation import FEWEST_USERS
from recvet.stats.selection import Lists, least_risk, safe_threshold

OTHERS = "other users"
NEVER = 1.0
"""The threshold that no confidence is above."""

Trait = int | str | None
"""What sets a user's group: the length of the history, or an attribute's value."""


class Record(NamedTuple):
    """One validation user: the list that was given, and the one that the fallback would add."""

    trait: Trait
    listed: Judged
    spare: Judged


class Policy(BaseModel):
    edges: list[int]
    """The longest history of each group but the last."""
    listed: Calibrator
    spare: Calibrator
    thresholds: dict[str, float] = {}
    least_risk: float = 1.0
    notices: list[str] = []

    @classmethod
    def fit(cls, records: Sequence[Record], risk: float | None, certainty: float) -> "Policy":
        """With a `risk`, every other user is kept aside to test the thresholds on."""
        fitting = records if risk is None else records[::2]
        lengths = [record.trait for record in fitting if isinstance(record.trait, int)]
        edges = sorted(set(np.quantile(lengths, [1 / 3, 2 / 3]).astype(int))) if lengths else []
        groups = [_group_of(record.trait, edges) for record in fitting]
        policy = cls(
            edges=edges,
            listed=Calibrator.fit([record.listed for record in fitting], groups),
            spare=Calibrator.fit([record.spare for record in fitting], groups),
        )
        if not any(record.listed.hits.any() for record in records):
            policy.notices.append("No validation user liked a listed item: confidences are near 0.")
        if risk is not None:
            policy._set_thresholds(fitting, records[1::2], risk, 1 - certainty)
        return policy

    def group_of(self, trait: Trait) -> str:
        return _group_of(trait, self.edges)

    def threshold(self, group: str) -> float:
        """Users of a kind that was too rare to test get the strictest."""
        strictest = max(self.thresholds.values())
        return self.thresholds.get(group, self.thresholds.get(OTHERS, strictest))

    def _set_thresholds(
        self, guide: Sequence[Record], test: Sequence[Record], risk: float, alpha: float
    ) -> None:
        sizes = Counter(self.group_of(record.trait) for record in guide)
        large = {group for group, size in sizes.items() if size >= FEWEST_USERS}
        rest = sum(size for group, size in sizes.items() if group not in large)
        tested = sorted(large | ({OTHERS} if rest >= FEWEST_USERS or not large else set()))
        if rest and OTHERS not in tested:
            self.notices.append("Rare groups get the strictest threshold, and no guarantee.")
        # The guarantee is to hold in all groups at once.
        alpha /= len(tested)
        for group in tested:
            halves = [self._lists(half, group, large) for half in (guide, test)]
            threshold = safe_threshold(halves[0], halves[1], risk, alpha)
            self.thresholds[group] = NEVER if threshold is None else threshold
            if threshold is None:
                least = least_risk(halves[0], halves[1], alpha)
                self.least_risk = min(self.least_risk, least)
                self.notices.append(
                    f"A risk of {risk:g} cannot be shown for {group}, so none of the target's "
                    f"items is kept for them. About {least:.2f} could be."
                )

    def _lists(self, records: Sequence[Record], group: str, large: set[str]) -> Lists:
        pairs = ((self.group_of(record.trait), record.listed) for record in records)
        own = [(g, listed) for g, listed in pairs if (g if g in large else OTHERS) == group]
        chances = [self.listed.chances(listed.signals, g) for g, listed in own]
        return Lists.of(chances, [listed.hits for _, listed in own])


def _group_of(trait: Trait, edges: Sequence[int]) -> str:
    if not isinstance(trait, int):
        return OTHERS if trait is None else f"the group '{trait}'"
    place = bisect_left(edges, trait)
    if place == len(edges):
        return f"histories of over {edges[-1]} items"
    return f"histories of {edges[place - 1] + 1 if place else 0} to {edges[place]} items"
