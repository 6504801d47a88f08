"""Three made-up catalogs, in which any value occurs with any other, and a few are unknown.

No price, runtime or weight is a round number, so "under 20" and "up to 20" leave the same items.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from simulation.world import TITLES

GENRES = (
    *("Action", "Adventure", "Animation", "Children", "Comedy", "Crime", "Documentary", "Drama"),
    *("Fantasy", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War", "Western"),
)
DIRECTORS = (
    *("Mara Lindqvist", "Tomas Okafor", "Ines Carvalho", "Kenji Morita", "Paul Brandner"),
    *("Sofia Marchetti", "Daniel Whitlock", "Amira Haddad"),
)
LANGUAGES = ("English", "French", "German", "Japanese", "Spanish")
BRANDS = ("Adidas", "Nike", "Puma", "Patagonia", "Vaude", "New Balance")

_UNKNOWN = 0.03


def films() -> pl.DataFrame:
    """Titles run from "Amber Anchor" and "Broken Bridge" to "Velvet River". Runtime is in minutes."""
    lots = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "title": TITLES,
            "genres": ["|".join(lots.choice(GENRES, lots.integers(1, 4), False)) for _ in TITLES],
            "year": _drawn(lots, range(1950, 2025)),
            "creator": _drawn(lots, DIRECTORS),
            "runtime": _drawn(lots, [minutes for minutes in range(61, 200) if minutes % 5]),
            "rating": _drawn(lots, [tenths / 10 for tenths in range(31, 95) if tenths % 5]),
            "language": _drawn(lots, LANGUAGES),
        }
    )


def shop() -> pl.DataFrame:
    """Weight is in grams."""
    lots = np.random.default_rng(1)
    kinds = ("Shoes", "Boots", "Jackets", "Shirts", "Trousers", "Bags", "Hats")
    return pl.DataFrame(
        {
            "title": TITLES,
            "genres": lots.choice(kinds, len(TITLES)),
            "price": _drawn(lots, [f"{whole}.99" for whole in range(4, 250)]),
            "weight": _drawn(lots, range(53, 2000, 10)),
            "brand": _drawn(lots, BRANDS),
            "material": _drawn(lots, ("Leather", "Cotton", "Wool", "Polyester", "Linen")),
            "colour": _drawn(lots, ("Black", "White", "Red", "Blue", "Green", "Pink")),
            "waterproof": _drawn(lots, ("yes", "no")),
        }
    )


def laden() -> pl.DataFrame:
    """A German shop. Weight is in grams."""
    lots = np.random.default_rng(2)
    kinds = ("Schuhe", "Stiefel", "Jacken", "Hemden", "Hosen", "Taschen", "Mützen")
    return pl.DataFrame(
        {
            "title": TITLES,
            "genres": lots.choice(kinds, len(TITLES)),
            "preis": _drawn(lots, [f"{whole},99" for whole in range(4, 250)]),
            "gewicht": _drawn(lots, range(53, 2000, 10)),
            "marke": _drawn(lots, BRANDS),
            "material": _drawn(lots, ("Leder", "Baumwolle", "Wolle", "Polyester", "Leinen")),
            "farbe": _drawn(lots, ("Schwarz", "Weiß", "Rot", "Blau", "Grün", "Rosa")),
            "wasserdicht": _drawn(lots, ("ja", "nein")),
        }
    )


@cache
def table(name: str) -> pl.DataFrame:
    """The ids sort in the order of the rows."""
    rows = {"films": films, "shop": shop, "laden": laden}[name]()
    return rows.with_columns(id=pl.Series([f"{row:03}" for row in range(len(rows))]))


def _drawn(lots: np.random.Generator, values: Sequence[object]) -> list[str | None]:
    places = lots.integers(len(values), size=len(TITLES))
    return [None if lots.random() < _UNKNOWN else str(values[place]) for place in places]
