"""Finding items by their words."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recvet.data.catalog import Catalog

_STEM = 6
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75


class WordIndex:
    """BM25. Words are cut short and lose a plural s, which serves as a stemmer."""

    def __init__(self, catalog: Catalog) -> None:
        parts = "title", "creator", pl.col("categories").list.join(" "), "description"
        joined = pl.concat_str(*parts, separator=" ", ignore_nulls=True)
        texts, self._size = catalog.frame.select(joined).to_series(), len(catalog)
        counts = _words(texts).group_by("row", "word").agg(count=pl.len().cast(pl.Float64))
        count, texts_with_it = pl.col("count"), pl.len().over("word")
        length = count.sum().over("row") / (count.sum() / self._size)
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length)
        rarity = ((self._size + 1) / (texts_with_it + 0.5)).log()
        weights = counts.select("row", "word", weight=rarity * count / (count + damping))
        self._weights = weights.sort("word", "row")

    def scores(self, query: str) -> NDArray[np.float64]:
        """One for each item, and 0 where it shares no word with the query."""
        words = _words(pl.Series([query]))["word"].to_list()
        hits = self._weights.filter(pl.col("word").is_in(words))
        sums = np.bincount(hits["row"].to_numpy(), hits["weight"].to_numpy(), self._size)
        return sums.astype(np.float64)


def _words(texts: pl.Series) -> pl.DataFrame:
    words = texts.str.to_lowercase().str.extract_all(r"\w+").alias("word")
    stem = pl.col("word").str.replace(r"(\w{3})(?:ies|[sy])$", "$1").str.head(_STEM)
    return words.to_frame().with_row_index("row").explode("word").drop_nulls().with_columns(stem)
