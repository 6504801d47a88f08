"""Each item as one text."""

from collections.abc import Mapping

import polars as pl

from recvet.data.catalog import Catalog

_LONGEST_DESCRIPTION = 1000
_A_NAME = r"^\pL[^/@]{1,40}$"


def item_texts(catalog: Catalog, profiles: Mapping[int, str] | None = None) -> list[str]:
    """The short facts go first, since an embedding model reads only the beginning."""
    facts = [
        pl.col("title"),
        pl.col("creator"),
        pl.col("categories").list.join(", "),
        *map(pl.lit, _telling_attributes(catalog)),
        pl.lit(pl.Series(list(map((profiles or {}).get, range(len(catalog)))), dtype=pl.String)),
        pl.col("description").cast(pl.String).str.slice(0, _LONGEST_DESCRIPTION),
    ]
    present = [fact.cast(pl.String).replace("", None) for fact in facts]
    text = pl.concat_str(present, separator=". ", ignore_nulls=True)
    return catalog.frame.select(text).to_series().to_list()


def _telling_attributes(catalog: Catalog) -> list[pl.Series]:
    """Names that items share, such as a brand. Prices, codes and links say nothing as text."""
    columns = (catalog.attribute(name) for name in catalog.attribute_names)
    return [
        column
        for column in columns
        if column.dtype == pl.String
        and 1 < column.drop_nulls().n_unique() <= column.count() / 2
        and column.str.contains(_A_NAME).sum() > column.count() / 2
    ]
