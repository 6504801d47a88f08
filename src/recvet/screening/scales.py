"""Putting unlike signals on one scale."""

import numpy as np
from scipy.special import ndtri, stdtr

from recvet.recommenders.inventory import Rows
from recvet.stats.betting import Floats
from recvet.stats.ranks import shares_below

FEWEST_PEERS = 20

_MOST_BANDS = 4
_PEERS_A_BAND = 100
_QUARTILE_TO_SD = 1.4826
_DEGREES_OF_FREEDOM = 5


def among_peers(values: Floats, sizes: Rows) -> Floats:
    """Robust z-scores among those of a like size, since a short history strays further by chance.

    The bands are few and wide, so that fakes of one size cannot become the norm for that size.
    NaN gets 0, and so does everything where there are too few peers.
    """
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < FEWEST_PEERS:
        return np.zeros(len(values))
    logs = np.log(sizes)
    count = int(np.clip(len(known) // _PEERS_A_BAND, 1, _MOST_BANDS))
    edges = np.quantile(logs[known], np.arange(1, count) / count)
    band_of = np.searchsorted(edges, logs[known])
    bands = [known[band_of == band] for band in np.unique(band_of)]
    middles = [np.median(logs[band]) for band in bands]
    gaps = values - np.interp(logs, middles, [np.median(values[band]) for band in bands])
    above, below = (
        np.interp(logs, middles, [_spread(side * gaps[band]) for band in bands]) for side in (1, -1)
    )
    return np.asarray(np.nan_to_num(gaps / np.where(gaps > 0, above, below)))


def surprise(scores: Floats) -> Floats:
    """-ln of the chance of so high a z-score. People vary widely, so the tails are heavy."""
    return np.asarray(-np.log(stdtr(_DEGREES_OF_FREEDOM, -scores)))


def surprise_either_way(scores: Floats) -> Floats:
    return np.asarray(surprise(np.abs(scores)) - np.log(2))


def evidence(surprises: Floats) -> Floats:
    """Everyone is a little odd in something. That must not add up, and only orders the ordinary."""
    return np.asarray((surprises - 1).clip(0) + surprises / 20)


def normal_scores(values: Floats) -> Floats:
    """z-scores from ranks alone, so that no one value can carry a sum."""
    return np.asarray(ndtri(shares_below(values)))


def _spread(gaps: Floats) -> float:
    """Above the middle only, as signals are skewed. The floor is for mostly equal values."""
    upper = np.quantile(gaps, 0.75) * _QUARTILE_TO_SD
    return float(max(upper, np.abs(gaps).mean() / 2, 1e-6))
