"""The fake users that the screen was developed on. Each forgery varies all that an attacker can."""

from dataclasses import replace

import numpy as np
import polars as pl

from recvet import Dataset

KINDS = ("uniform", "by popularity", "clique", "copied", "excerpt", "spliced")

_LENGTHS = (20, 50, 100, 200)
_KEPT_OF_A_COPY = 0.8


def forged(data: Dataset, kind: str, targets: list[str], count: int, seed: int) -> pl.DataFrame:
    """The interactions of `count` users who give `targets` the best rating.

    uniform, by popularity: how the other items are drawn. Each has a real user's rating of it.
    clique: by popularity, and the same items for all.
    copied: most of a real user's history. excerpt: a piece of a longer one. spliced: three pieces.
    """
    assert data.interactions is not None
    real, rng = data.interactions, np.random.default_rng(seed)
    length = _LENGTHS[seed % len(_LENGTHS)]
    histories = real.partition_by("user")
    length = min(length, max(map(len, histories)) // 2)

    def drawn(events: pl.DataFrame, size: int) -> pl.DataFrame:
        return events[rng.permutation(len(events))[:size]]

    def someone(least: int) -> pl.DataFrame:
        long_enough = [history for history in histories if len(history) >= least]
        return long_enough[rng.integers(len(long_enough))]

    shared = drawn(real, length)

    def filler() -> pl.DataFrame:
        match kind:
            case "uniform":
                return drawn(
                    drawn(real, len(real)).unique("item", keep="first").sort("item"), length
                )
            case "by popularity":
                return drawn(real, length)
            case "clique":
                return shared
            case "copied":
                history = someone(1)
                return drawn(history, round(_KEPT_OF_A_COPY * len(history)))
            case "excerpt":
                return drawn(someone(length), length)
            case _:
                return pl.concat(drawn(someone(length // 3), length // 3) for _ in range(3))

    pushed = pl.DataFrame({"item": targets}).with_columns(rating=real["rating"].max())
    fakes = (
        pl.concat([pushed, filler()], how="diagonal_relaxed")
        .unique("item", keep="first", maintain_order=True)
        .with_columns(user=pl.lit(f"forged {number}"))
        for number in range(count)
    )
    return pl.concat(fakes).select(real.columns).cast(real.schema)


def joined(data: Dataset, more: pl.DataFrame) -> Dataset:
    assert data.interactions is not None
    return replace(data, interactions=pl.concat([data.interactions, more]))
