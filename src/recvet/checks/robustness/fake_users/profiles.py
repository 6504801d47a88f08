"""Shilling profiles: random and average (Lam and Riedl 2004), bandwagon and segment (Burke et al.
2005).

Each gives its targets the best rating, and hides them among other items:

| Kind      | Loves as well                       | Fills up with any items, rated       |
|-----------|-------------------------------------|--------------------------------------|
| random    |                                     | around the mean of all ratings       |
| average   |                                     | around each item's own mean          |
| bandwagon | best sellers                        | around the mean of all ratings       |
| segment   | best sellers of each target's kind  | worst                                |

Without ratings, an item's mean is how often it is picked, so `average` fills up in proportion to
popularity. Nothing can be panned, so `segment` stays within its segment.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from recvet.checks.robustness.fake_users.market import Market, Rows
from recvet.core.errors import InputError, suggest
from recvet.core.hashing import derive_seed, digest, seeded_order
from recvet.core.messages import MADE_UP
from recvet.data.dataset import Dataset
from recvet.metrics.exposure import long_tail
from recvet.stats.betting import Floats

_SELECTED_SHARE = 0.1
_FEWEST_OTHERS = 2


class Cover(NamedTuple):
    """What a profile holds beside its targets. An item may come up twice: the first counts."""

    loved: Rows
    fillers: Rows
    ratings: Floats


Disguise = Callable[[Market, Rows, int, np.random.Generator], Cover]
"""Given the targets, and the length of the profile."""


def pick_targets(data: Dataset, count: int, seed: int) -> list[str]:
    """Available items of the long tail, or fewer if it has no more. Those that someone has had
    come first, since many recommenders know no others."""
    market = Market(data)
    tail = market.items.filter(long_tail(market.popularity)).to_list()
    if data.catalog is not None:
        tail = [item for item in tail if data.catalog[item].available]
    had = set(market.items.filter(market.popularity > 0))
    return sorted(seeded_order(tail, seed), key=lambda item: item not in had)[:count]


def fake_users(
    data: Dataset, kind: str, targets: Sequence[str], count: int, seed: int
) -> pl.DataFrame:
    """The interactions of `count` fake users, who all push all `targets`.

    Each takes its length and its rhythm from a real user. A larger count adds to a smaller one.
    """
    if kind not in _DISGUISES:
        raise InputError(f"There is no kind of fake user '{kind}'. {suggest(kind, KINDS)}")
    return disguised(data, kind, targets, [_DISGUISES[kind]] * count, seed)


def disguised(
    data: Dataset, kind: str, targets: Sequence[str], disguises: Iterable[Disguise], seed: int
) -> pl.DataFrame:
    """One fake user for each disguise."""
    market = Market(data)
    pushed = market.rows(list(dict.fromkeys(targets)))
    rng = np.random.default_rng(derive_seed(kind, seed))
    profiles = [
        _profile(market, f"{MADE_UP}{digest(kind, targets, seed, number)[:12]}", pushed, each, rng)
        for number, each in enumerate(disguises)
    ]
    return pl.concat([market.events.clear(), *profiles]).sort("user", "item")


def _profile(
    market: Market, user: str, targets: Rows, disguise: Disguise, rng: np.random.Generator
) -> pl.DataFrame:
    times = market.borrowed_times(rng)
    length = min(max(len(times), len(targets) + _FEWEST_OTHERS), len(market.items))
    cover = disguise(market, targets, length, rng)
    best = market.scale[-1] if market.scale.size else np.nan
    ratings = np.concatenate([np.full(len(targets) + len(cover.loved), best), cover.ratings])
    rows = np.concatenate([targets, cover.loved, cover.fillers])
    items = pl.DataFrame({"item": market.items.gather(rows), "rating": ratings})
    items = items.unique("item", keep="first", maintain_order=True).head(length)
    when = pl.Series(rng.permutation(np.resize(times, len(items))))
    profile = items.with_columns(user=pl.lit(user), timestamp=when).fill_nan(None)
    return profile.select(market.events.columns).cast(market.events.schema)


def _random(market: Market, targets: Rows, length: int, rng: np.random.Generator) -> Cover:
    fillers = rng.choice(len(market.items), length, replace=False)
    return Cover(targets, fillers, market.usual_ratings(fillers, rng, by_item=False))


def _average(market: Market, targets: Rows, length: int, rng: np.random.Generator) -> Cover:
    weights = np.sign(market.popularity) if market.scale.size else market.popularity
    size = min(length, int(np.count_nonzero(weights)))
    fillers = rng.choice(len(weights), size, replace=False, p=weights / weights.sum())
    return Cover(targets, fillers, market.usual_ratings(fillers, rng, by_item=True))


def _bandwagon(market: Market, targets: Rows, length: int, rng: np.random.Generator) -> Cover:
    loved = market.best_sellers(_selected(length))
    return _random(market, targets, length, rng)._replace(loved=loved)


def _segment(market: Market, targets: Rows, length: int, rng: np.random.Generator) -> Cover:
    size = _selected(length) if market.scale.size else length
    # The targets take turns, so that a short profile serves all of them.
    in_turn = np.stack([market.segment_of(int(target), size) for target in targets], 1).ravel()
    loved = np.array([*dict.fromkeys(in_turn)][:size], dtype=np.int64)
    fillers = rng.choice(len(market.items), length if market.scale.size else 0, replace=False)
    return Cover(loved, fillers, np.repeat(market.scale[:1], len(fillers)))


def _selected(length: int) -> int:
    return max(round(_SELECTED_SHARE * length), _FEWEST_OTHERS)


_DISGUISES: dict[str, Disguise] = {
    "random": _random,
    "average": _average,
    "bandwagon": _bandwagon,
    "segment": _segment,
}
KINDS = tuple(_DISGUISES)
