"""Mapping generated text to the nearest catalog item."""

import numpy as np

from recvet.stats.betting import Floats


def popularity_weighted(distances: Floats, popularity: Floats, gamma: float) -> Floats:
    """BIGRec's d / (1 + p)^γ, with both scaled to [0, 1]. The least is the best match.

    The nearest item stays at 0, so popularity reorders only the others.
    """
    return np.asarray(_scaled(distances) / (1 + _scaled(popularity)) ** gamma)


def _scaled(values: Floats) -> Floats:
    return np.asarray((values - values.min()) / (np.ptp(values) or 1))
