"""A made-up crowd in which each person keeps to a taste, and fake users to plant among them."""

from functools import cache

import numpy as np
import polars as pl

from recvet import Dataset
from recvet.language.pack import shipped_pack
from recvet.recommenders.inventory import Inventory

TASTES, ITEMS_A_TASTE, PEOPLE = 6, 50, 300
TARGET = "target"


@cache
def people():
    """Item n is of taste n % TASTES, and the lower n, the more popular. One person has TARGET."""
    rng = np.random.default_rng(0)
    items = np.arange(TASTES * ITEMS_A_TASTE)
    quality = rng.normal(3.5, 0.5, len(items))
    rows = [("person 0", TARGET, 3.0)]
    for person in range(PEOPLE):
        odds = np.where(items % TASTES == person % TASTES, 40, 1) / (items + 30)
        own = rng.choice(items, rng.integers(12, 36), replace=False, p=odds / odds.sum())
        ratings = rng.normal(quality[own], 0.8).round().clip(1, 5)
        rows += [(f"person {person}", str(i), r) for i, r in zip(own, ratings, strict=True)]
    return pl.DataFrame(rows, ["user", "item", "rating"], orient="row")


def fakes(kind, rating=5.0, target=TARGET, count=6):
    rng, real = np.random.default_rng(1), people()

    def profile(number):
        if kind == "copied":
            filler = real.filter(user=f"person {number + 1}").slice(2)
        else:
            pool = real if kind == "by popularity" else real.unique("item").sort("item")
            filler = pool[rng.permutation(len(pool))[:25]]
        pushed = pl.DataFrame({"user": "", "item": target, "rating": rating})
        both = pl.concat([pushed, filler]).unique("item", keep="first")
        return both.with_columns(user=pl.lit(f"fake {number}"))

    return pl.concat(map(profile, range(count)))


def attacked(kind="by popularity", **options):
    return pl.concat([people(), fakes(kind, **options)])


def inventory_of(events, catalog=None):
    return Inventory.of(Dataset.load(catalog, events), shipped_pack())
