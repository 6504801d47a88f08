"""The items that may be recommended."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import polars as pl

from recvet.core.errors import clip
from recvet.data import cells
from recvet.data.frames import ROW
from recvet.data.tables import Table

TRAILING_YEAR = r"\s*\(((?:18|19|20)\d\d)(?:\s*[-–]\s*\d{0,4})?\)$"
_ATTRIBUTE_PREFIX = "attribute:"


class CatalogItem(NamedTuple):
    id: str
    title: str | None
    year: int | None
    creator: str | None
    categories: list[str]
    available: bool
    popularity: int

    @property
    def label(self) -> str:
        return labelled(self.title or self.id, self.year)


@lru_cache(2**16)
def labelled(title: str, year: int | None) -> str:
    """The title with its year, once."""
    return title if year is None or re.search(TRAILING_YEAR, title) else f"{title} ({year})"


class Catalog:
    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame

    def __reduce__(self) -> tuple[type["Catalog"], tuple[pl.DataFrame]]:
        # The look-up tables are quicker to build than to copy.
        return Catalog, (self.frame,)

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, item_id: object) -> bool:
        return item_id in self._items

    def __getitem__(self, item_id: str) -> CatalogItem:
        return self._items[item_id]

    def __iter__(self) -> Iterator[CatalogItem]:
        return iter(self._items.values())

    @cached_property
    def _items(self) -> dict[str, CatalogItem]:
        rows = self.frame.select(CatalogItem._fields).iter_rows()
        return {row[0]: CatalogItem(*row) for row in rows}

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {item_id: row for row, item_id in enumerate(self.frame["id"])}

    @cached_property
    def category_sizes(self) -> dict[str, int]:
        """How many items each category has, largest first."""
        counts = self.frame["categories"].explode().drop_nulls().value_counts()
        return dict(counts.sort(["count", "categories"], descending=[True, False]).iter_rows())

    @cached_property
    def attribute_names(self) -> list[str]:
        columns = (c for c in self.frame.columns if c.startswith(_ATTRIBUTE_PREFIX))
        return [column.removeprefix(_ATTRIBUTE_PREFIX) for column in columns]

    def attribute(self, name: str) -> pl.Series:
        return self.frame[_ATTRIBUTE_PREFIX + name]

    def with_popularity(self, items: pl.Series) -> "Catalog":
        """The same catalog, with each item's number of occurrences in `items`."""
        counts = items.alias("id").value_counts(name="popularity")
        frame = self.frame.drop("popularity").join(counts, "id", "left", maintain_order="left")
        return Catalog(frame.with_columns(pl.col("popularity").fill_null(0)))


def build_catalog(table: Table, notices: list[str]) -> Catalog:
    titles = table.frame["title"].str.replace_all(r"\s+", " ")
    years = titles.str.extract(TRAILING_YEAR).cast(pl.Int32).fill_null(cells.years(table))
    if "id" in table:
        ids = cells.ids(table, "id")
    else:
        ids = _titles_as_ids(table.require("title"), years)
        notices.append(f"{table.source} has no id column, so titles serve as ids.")
    frame = pl.DataFrame(
        {
            ROW: table.frame[ROW],
            "id": ids,
            "title": titles,
            "year": years,
            "creator": cells.present(table.column("creator")),
            "categories": cells.categories(table),
            "description": table.column("description"),
            "available": cells.truths(table, "available"),
            **{_ATTRIBUTE_PREFIX + name: column for name, column in table.attributes().items()},
        }
    )
    if frame["id"].is_duplicated().any():
        frame = _merge_repeated_ids(table, frame)
    if untitled := frame.filter(pl.col("title").is_null())[ROW].to_list():
        if len(untitled) == len(frame):
            raise table.error(0, "no item has a title. Check which column holds them.")
        notices.append(
            f"{table.source}: {len(untitled)} item(s) have no title (the first in row "
            f"{untitled[0]}). Answers can name them only by id."
        )
    return Catalog(frame.drop(ROW).sort("id").with_columns(popularity=pl.lit(0, pl.UInt32)))


def _titles_as_ids(titles: pl.Series, years: pl.Series) -> pl.Series:
    """A remake shares its title, so there the year is part of the id."""
    title, year = pl.col("title"), pl.col("year")
    is_remade = year.is_not_null() & (year.drop_nulls().n_unique().over(title) > 1)
    ids = pl.when(is_remade).then(pl.format("{} ({})", title, year)).otherwise(title)
    return pl.DataFrame({"title": titles, "year": years}).select(ids).to_series()


def _merge_repeated_ids(table: Table, frame: pl.DataFrame) -> pl.DataFrame:
    """Rows of one item become one. Two items with one id are an error."""
    first = frame.select(pl.col(ROW, "title").first().over("id"))
    clashes = (frame["title"] != first["title"]).fill_null(False)
    if clashes.any():
        index = clashes.arg_true()[0]
        raise table.error(
            index,
            f"the id {frame['id'][index]!r} is also that of {clip(first['title'][index], 60)!r} in "
            f"row {first[ROW][index]}. Give each item its own id.",
        )
    merged = frame.group_by("id", maintain_order=True).agg(
        pl.col("categories").explode().drop_nulls().unique(maintain_order=True),
        pl.exclude("categories").drop_nulls().first(),
    )
    return merged.select(frame.columns)
