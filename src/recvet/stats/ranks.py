"""Ranks, without the slow import of scipy.stats."""

import numpy as np
import polars as pl

from recvet.stats.betting import Floats


def shares_below(values: Floats) -> Floats:
    """For each, the share of the values that are less. Its ties, and it, count half."""
    return np.asarray((pl.Series(values).rank().to_numpy() - 0.5) / len(values))
