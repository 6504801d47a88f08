"""A threshold of confidence with a guarantee, by learn-then-test.

The risk of a threshold is the mean, over the users who keep any item, of the share of their kept
items that miss. Items of one user are not independent, so a user is one observation.

That risk need not fall as the threshold rises, so each threshold is a hypothesis: "its risk is
too high". They are tested in an order that is fixed beforehand, until one cannot be rejected. An
unsafe threshold is then chosen only if the first unsafe one in that order is wrongly rejected,
which has probability at most α.

Each test is a bet, as in `betting`. Its stake is chosen on other users, so the wealth need not be
split over several, and fewer users settle it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recvet.stats.betting import Floats

_SHARES_DROPPED = np.linspace(0.05, 0.95, 19)
_STAKES = np.geomspace(0.05, 0.99, 12)
_RISKS = [percent / 100 for percent in range(1, 100)]


class Lists(NamedTuple):
    """Users × places. An empty place has the confidence 0, which no threshold keeps."""

    confidences: Floats
    hits: Floats

    @classmethod
    def of(cls, confidences: Sequence[Floats], hits: Sequence[Floats]) -> "Lists":
        padded = np.zeros((2, len(hits), max(map(len, hits), default=0)))
        for user, own in enumerate(zip(confidences, hits, strict=True)):
            padded[:, user, : len(own[0])] = own
        return cls(*padded)

    def precisions(self, threshold: float) -> Floats:
        """For each user who has a confidence above the threshold, the share of those that hit."""
        kept = self.confidences > threshold
        counts = kept.sum(axis=1)
        return np.asarray((self.hits * kept).sum(axis=1)[counts > 0] / counts[counts > 0])


def safe_threshold(guide: Lists, test: Lists, risk: float, alpha: float) -> float | None:
    """The lowest whose risk is shown to be below `risk`; wrongly so with probability ≤ `alpha`.

    `guide` sets the order of the tests: downward from where it sees the clearest case. The users
    of `test` must have had no part in it, or in fitting the confidences.
    """
    thresholds = _thresholds(guide)
    foreseen = np.array([_log_wealth(guide.precisions(each), risk, _STAKES) for each in thresholds])
    # The guide flatters the confidences, which were fitted on it. Half its best stake is safer.
    stakes = _STAKES[foreseen.argmax(axis=1)] / 2
    start, safe = foreseen.max(axis=1).argmax(), None
    for threshold, stake in zip(thresholds[start:], stakes[start:], strict=True):
        if _log_wealth(test.precisions(threshold), risk, stake).item() < -math.log(alpha):
            break
        safe = threshold
    return safe


def least_risk(guide: Lists, test: Lists, alpha: float) -> float:
    """The lowest that these users would have shown. It is advice, and carries no guarantee."""
    return next((r for r in _RISKS if safe_threshold(guide, test, r, alpha) is not None), 1.0)


def _thresholds(guide: Lists) -> list[float]:
    """Highest first. The last keeps everything."""
    seen = guide.confidences[guide.confidences > 0]
    cuts = np.quantile(seen, _SHARES_DROPPED).tolist() if seen.size else []
    return sorted({0.0, *cuts}, reverse=True)


def _log_wealth(precisions: Floats, risk: float, stakes: Floats) -> Floats:
    """For each stake. If the true risk is `risk` or more, the expected wealth is at most 1."""
    return np.asarray(np.log1p(np.outer(stakes, precisions / (1 - risk) - 1)).sum(axis=1))
