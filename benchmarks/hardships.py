"""The rankers on new items and stray history: `python -m benchmarks.hardships FOLDER`.

FOLDER is as in benchmarks/datasets.py. All settings are the defaults.
"""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

from benchmarks.datasets import LOADERS
from benchmarks.tables import PAGE, publish
from benchmarks.trials import SEED, Bench, fitted, interval
from recvet.core.messages import Request, User
from recvet.metrics.ranking import ndcg
from recvet.recommenders.inventory import Inventory, Mask, Past
from recvet.recommenders.ranker import Ranker, Scores, best
from recvet.recommenders.tuning import K, Trial

_NEW_SHARE = 0.1
_STRAYS_AN_ITEM = 0.5
_MOST_USERS = 1000
_REQUEST = Request(k=K)


def new_items(test: Trial) -> Iterator[str]:
    """A random tenth of the items that have been used lose all their interactions."""
    lots = np.random.default_rng(SEED).random(len(test.inventory))
    is_new = (lots < _NEW_SHARE) & (test.inventory.popularity > 0)
    inventory, new = _without(test.inventory, is_new), set(map(str, np.flatnonzero(is_new)))
    liked = {user: rows & new for user, rows in test.relevant.items() if rows & new}
    pasts = {user: inventory.past(User(id=user)) for user in liked}
    # What a user had is no news to them, even if the model no longer knows of it.
    unseen = {user: inventory.allowed(_REQUEST, test.pasts[user]) for user in liked}

    def lists(ranker: Ranker) -> Iterator[tuple[float, float, float]]:
        for user, past in pasts.items():
            scores = ranker.merit(ranker.taste(_REQUEST, past))
            among, whole = (best(scores, unseen[user] & mask, K) for mask in (is_new, True))
            hits = liked[user].intersection(map(str, whole))
            yield ndcg(list(map(str, among)), liked[user], K), is_new[whole].mean(), bool(hits)

    yield f"{len(new):,}; {len(liked):,}"
    yield f"{np.mean([_chance(len(liked[u]), int(np.sum(unseen[u] & is_new))) for u in liked]):.3f}"
    for name, embeddings in (("embedding", True), ("hybrid", False), ("hybrid", True)):
        ranker = fitted(name, inventory, embeddings=embeddings)
        gains, slots, hits = np.array(list(lists(ranker))).T
        yield interval(gains)
    yield interval(slots, ".1%")
    yield interval(hits, ".1%")


def strays(test: Trial) -> Iterator[str]:
    """Each history grows by half, with items drawn by popularity, as on a shared account."""
    rng, popularity = np.random.default_rng(SEED), test.inventory.popularity
    clean, noisy = copy(test), copy(test)
    clean.pasts, noisy.pasts = {}, {}
    for user, past in islice(test.pasts.items(), _MOST_USERS):
        odds = popularity.copy()
        odds[[*past.rows, *map(int, test.relevant[user])]] = 0
        count = round(_STRAYS_AN_ITEM * len(past.rows))
        drawn = rng.choice(len(odds), count, replace=False, p=odds / odds.sum())
        # As dislikes they do not count but are left out, so both sides rank the same items.
        for trial in (clean, noisy):
            is_disliked = np.append(past.is_disliked, np.full(count, trial is clean))
            trial.pasts[user] = Past(np.append(past.rows, drawn), is_disliked)
    for name in ("itemknn", "als", "hybrid"):
        ranker = fitted(name, test.inventory)
        before, after = clean.ndcgs(ranker), noisy.ndcgs(ranker)
        yield interval((after - before) / before.mean(), "+.0%")


def _without(inventory: Inventory, is_new: Mask) -> Inventory:
    events = inventory.events.filter(pl.Series(~is_new).gather(inventory.events["row"]))
    used = inventory.catalog.frame["id"].gather(events["row"])
    return replace(inventory, catalog=inventory.catalog.with_popularity(used), events=events)


def _chance(liked: int, offered: int) -> float:
    """The expected nDCG of a random order."""
    discounts: Scores = 1 / np.log2(np.arange(K) + 2)
    return float(liked / offered * discounts.sum() / discounts[:liked].sum())


TABLES = {
    new_items: [
        "New items; users who liked one",
        "Chance",
        "`embedding`",
        "`hybrid` by words",
        "**`hybrid`**",
        "Whole catalog: slots that `hybrid` gives to them",
        "Whole catalog: lists with one that the user liked",
    ],
    strays: ["`itemknn`", "`als`", "`hybrid`"],
}


def main() -> None:
    bench = Bench(__doc__)
    for measure, labels in TABLES.items():
        name = measure.__name__
        column = partial(lambda own, dataset: list(own(bench.test(dataset))), measure)
        columns = [bench.kept(f"{each} {name}", partial(column, each)) for each in LOADERS]
        publish(PAGE, name, ["", *LOADERS], zip(labels, *columns, strict=True))


if __name__ == "__main__":
    main()
