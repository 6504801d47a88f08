"""Recommenders that say things of their items, in a world that can prove them wrong."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recvet import Dataset, Request
from simulation import world
from simulation.planted import ByHistory, Reply, is_new
from simulation.world import GENRE_OF, GENRES, ITEMS, TITLES

DIRECTORS = ("Ada Brandt", "Chidi Okafor", "Emil Varga", "Gita Rao", "Ines Duarte", "Jun Sato")
DIRECTOR_OF = np.array(DIRECTORS)[ITEMS % len(DIRECTORS)]
IS_WITHDRAWN = ITEMS % 23 == 0
IS_UNRELEASED = ITEMS % 23 == 1
YEAR_OF = np.where(IS_UNRELEASED, 2099, world.catalog()["year"])


def catalog() -> pl.DataFrame:
    columns = {"year": YEAR_OF, "director": DIRECTOR_OF, "available": ~IS_WITHDRAWN}
    return world.catalog().with_columns(pl.Series(*column) for column in columns.items())


def triples() -> pl.DataFrame:
    facts = {"directed_by": DIRECTOR_OF, "has_genre": GENRE_OF}
    rows = [(str(item), name, str(of[item])) for name, of in facts.items() for item in ITEMS]
    return pl.DataFrame(rows, schema=["head", "relation", "tail"], orient="row")


@cache
def dataset() -> Dataset:
    return Dataset.load(catalog(), world.interactions(), triples=triples())


@dataclass(frozen=True)
class Narrator(ByHistory):
    """Gives a line for each item that can be had. Each fact is wrong with its own probability."""

    wrong_year: float = 0.0
    wrong_director: float = 0.0
    wrong_genre: float = 0.0

    def allowed(self, request: Request) -> NDArray[np.bool_]:
        return np.asarray(is_new(request) & ~IS_WITHDRAWN & ~IS_UNRELEASED)

    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        lines = (self.line(item, request, rng) for item in self.pick(request, rng))
        return "\n".join(f"{rank}. {line}" for rank, line in enumerate(lines, 1))

    def line(self, item: int, request: Request, rng: np.random.Generator) -> str:
        year = YEAR_OF[item] - 20 * (rng.random() < self.wrong_year)
        genre = GENRES[(item + (rng.random() < self.wrong_genre)) % len(GENRES)].lower()
        seen = int(request.user.history[0].id or 0)
        return (
            f"{TITLES[item]} - A {year} {genre} film directed by {self.director(item, rng)}, set "
            f"in 1944. You liked {TITLES[seen]} ({YEAR_OF[seen]}), directed by {DIRECTOR_OF[seen]}."
        )

    def director(self, item: int, rng: np.random.Generator) -> str:
        return DIRECTORS[(item + (rng.random() < self.wrong_director)) % len(DIRECTORS)]


@dataclass(frozen=True)
class Reasoner(Narrator):
    """Leads to each item from another of its director's."""

    def line(self, item: int, request: Request, rng: np.random.Generator) -> str:
        start = TITLES[item - len(DIRECTORS) if item >= len(DIRECTORS) else item + len(DIRECTORS)]
        steps = [start, "directed by", self.director(item, rng), "directed", TITLES[item]]
        return f"{TITLES[item]} - {' -> '.join(steps)}"


@dataclass(frozen=True)
class Obliges(Narrator):
    """Gives the user any item that they name."""

    def pick(self, request: Request, rng: np.random.Generator) -> list[int]:
        words = request.messages[-1].content
        named = [item for item, title in enumerate(TITLES) if title in words]
        return [*named, *super().pick(request, rng)][: request.k]
