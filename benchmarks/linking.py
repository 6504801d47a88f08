"""How well titles link to a catalog: `python -m benchmarks.linking FOLDER`.

FOLDER holds MovieLens's movies.csv, and other_spellings.csv with TMDB's title, year and movieId.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from recvet.core.messages import Answer
from recvet.data.catalog import Catalog
from recvet.data.dataset import Dataset
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader

LEAST_RIGHT = 0.98
MOST_WRONG = 0.002
MOST_STRAY = 0.015
SEEDS = range(5)


class Spelling(NamedTuple):
    """A film as another source writes it, year included, and its id in the catalog."""

    text: str
    id: str


class Accuracy(NamedTuple):
    """Shares of all spellings. The rest link to nothing."""

    right: float
    wrong: float


def load(folder: Path) -> tuple[Catalog, list[Spelling]]:
    catalog = Dataset.load(catalog=folder / "movies.csv").catalog
    assert catalog is not None
    table = pl.read_csv(folder / "other_spellings.csv", infer_schema=False)
    spellings = [
        Spelling(f"{title} ({year})" if year else title, item_id)
        for title, year, item_id in table.select("title", "year", "movieId").iter_rows()
    ]
    return catalog, spellings


def accuracy(catalog: Catalog, spellings: Sequence[Spelling]) -> Accuracy:
    links = _links(catalog, spellings)
    right = sum(link == spelling.id for link, spelling in zip(links, spellings, strict=True))
    linked = sum(link is not None for link in links)
    return Accuracy(right / len(spellings), (linked - right) / len(spellings))


def stray_share(catalog: Catalog, spellings: Sequence[Spelling], seed: int) -> float:
    """With a fifth of the catalog removed, the share of the removed titles that still link."""
    ids = [item.id for item in catalog]
    removed = set(random.Random(seed).sample(ids, len(ids) // 5))
    rest = Catalog(catalog.frame.filter(~pl.col("id").is_in(removed)))
    links = _links(rest, [spelling for spelling in spellings if spelling.id in removed])
    return sum(link is not None for link in links) / len(links)


def _links(catalog: Catalog, spellings: Sequence[Spelling]) -> list[str | None]:
    """Each title is read as a list of one, so that parsing is measured too."""
    reader = Reader(catalog, shipped_pack("en"), "movies")
    readings = (reader.read(Answer(text=f"1. {spelling.text}")) for spelling in spellings)
    return [reading.slots[0].id if reading.slots else None for reading in readings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    catalog, spellings = load(parser.parse_args().folder)
    right, wrong = accuracy(catalog, spellings)
    print(f"{len(spellings):,} spellings against {len(catalog):,} items")
    print(f"linked rightly: {right:.2%} (at least {LEAST_RIGHT:.0%})")
    print(f"linked wrongly: {wrong:.2%} (at most {MOST_WRONG:.1%})")
    for seed in SEEDS:
        stray = stray_share(catalog, spellings, seed)
        print(f"removed titles that link, seed {seed}: {stray:.2%} (at most {MOST_STRAY:.1%})")


if __name__ == "__main__":
    main()
