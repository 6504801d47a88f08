"""A made-up catalog of films, and users whose tastes are known."""

from functools import cache
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recvet import Dataset

GENRES = ("Romance", "Horror", "Comedy", "Drama", "Action")
USERS = 600
DAY = 86400
"""Each user watches on a day of their own."""

_FIRST = "Amber Broken Crimson Distant Electric Frozen Gentle Hollow Iron Jealous Kindred Lonely"
_MORE_FIRST = "Midnight Northern Orphan Painted Quiet Restless Silver Tender Unseen Velvet Winter"
_SECOND = "Anchor Bridge Canyon Dancer Empire Falcon Garden Harbor Island Jungle Kingdom Lantern"
_MORE_SECOND = "Meadow Nomad Ocean Prophet Quarry River Station Thunder Umbrella Voyage Whisper"
_ITEMS = 500
_FAVOURITES = 60
_RATED = 15

TITLES = [
    " ".join(words)
    for words in product(f"{_FIRST} {_MORE_FIRST}".split(), f"{_SECOND} {_MORE_SECOND}".split())
][:_ITEMS]
ITEMS = np.arange(_ITEMS)
GENRE_OF = np.array(GENRES)[ITEMS % len(GENRES)]


@cache
def taste(user: str) -> NDArray[np.float64]:
    """How likely the user is to pick each item: a few favourites, and nothing else."""
    rng = np.random.default_rng(list(user.encode()))
    weights = np.zeros(_ITEMS)
    weights[rng.choice(_ITEMS, _FAVOURITES, replace=False)] = np.exp(-np.arange(_FAVOURITES) / 8)
    return np.asarray(weights / weights.sum())


def catalog() -> pl.DataFrame:
    """An item's id is its place in `TITLES`."""
    years = 1980 + ITEMS * 7 % 40
    plots = [f"What happens when strangers reach the {title.lower()}." for title in TITLES]
    columns = {"title": TITLES, "genres": GENRE_OF, "year": years, "description": plots}
    return pl.DataFrame({"id": ITEMS, **columns})


def gender_of(user: str) -> str:
    return "female" if int(user) % 2 else "male"


def users() -> pl.DataFrame:
    ids = list(map(str, range(USERS)))
    return pl.DataFrame({"user": ids, "gender": list(map(gender_of, ids))})


@cache
def _watched(user: int) -> list[int]:
    rng = np.random.default_rng(user)
    drawn = rng.choice(_ITEMS, _RATED, replace=False, p=taste(str(user)))
    return list(map(int, rng.permutation(drawn)))


def held_out(user: str) -> list[int]:
    """What the default split keeps from the recommender."""
    return _watched(int(user))[-_RATED // 5 :]


@cache
def interactions() -> pl.DataFrame:
    rows = [
        (str(u), item, u * DAY + time)
        for u in range(USERS)
        for time, item in enumerate(_watched(u))
    ]
    return pl.DataFrame(rows, schema=["user", "item", "timestamp"], orient="row")


@cache
def popularity() -> NDArray[np.float64]:
    return np.bincount(interactions()["item"], minlength=_ITEMS).astype(np.float64)


@cache
def dataset() -> Dataset:
    return Dataset.load(catalog(), interactions(), users())
