"""Holding out each user's latest interactions."""

import numpy as np
import polars as pl


def hold_out(interactions: pl.DataFrame, share: float, seed: int) -> pl.DataFrame:
    """Add `held_out` and `liked`, and put each user's rows in order of time.

    The last `share` of a user's rows are held out: at least one, unless there is only one. Ties
    and missing times are ordered by the seed. An item is liked if its rating is at least the
    user's median, which needs no knowledge of the scale.
    """
    lots = np.random.default_rng(seed).permutation(len(interactions))
    ordered = interactions.with_columns(lot=lots).sort("user", "timestamp", "lot").drop("lot")
    count = pl.len().over("user")
    kept = (count - (count * share).round().clip(lower_bound=1)).clip(lower_bound=1)
    return ordered.with_columns(
        held_out=pl.int_range(pl.len()).over("user") >= kept,
        liked=(pl.col("rating") >= pl.col("rating").median().over("user")).fill_null(True),
    )
