"""What is true of each item, in arrays that answer a rule in microseconds."""

from collections.abc import Iterable
from functools import cache
from typing import Final
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray

from recvet.data import cells
from recvet.data.catalog import Catalog

Truth = NDArray[np.int8]
"""By row: `YES`, `NO`, or 0 for unknown. So "and" is the minimum, "or" the maximum, "not" minus."""
YES: Final = 1
NO: Final = -1

BETWEEN_CREATORS = r"\s*[,|;]\s*"
FIGURE = r"-?\d+(?:[.,'’ ]\d+)*"

_BETWEEN_VALUES = r"\s*(?:[,|;/]|\d+ ?%)\s*"
_KNOWN: "WeakKeyDictionary[Catalog, Facts]" = WeakKeyDictionary()


class Names:
    """A column in which an item has any number of names. With none, nothing is known of it."""

    def __init__(self, lists: pl.Series) -> None:
        pairs = lists.to_frame("name").with_row_index("row").explode("name")
        pairs = pairs.filter(pl.col("name") != "")
        grouped = pairs.group_by("name", maintain_order=True).agg("row")
        self.rows = {name: np.array(rows, np.intp) for name, rows in grouped.iter_rows()}
        self._none: Truth = np.zeros(len(lists), np.int8)
        self._none[pairs["row"].to_numpy()] = NO

    def any_of(self, names: Iterable[str]) -> Truth:
        truth = self._none.copy()
        for name in filter(self.rows.__contains__, names):
            truth[self.rows[name]] = YES
        return truth


class Facts:
    """Each column is indexed when it is first asked for. One that the catalog lacks is unknown."""

    def __init__(self, catalog: Catalog) -> None:
        frame, self.size, self._row_of = catalog.frame, len(catalog), catalog.row_of
        self._cells = {
            name: cells.present(catalog.attribute(name).cast(pl.String).str.strip_chars())
            for name in catalog.attribute_names
        }
        self.years = frame["year"].cast(pl.Float64).to_numpy()
        self.categories = Names(frame["categories"])
        self.creators = Names(_split(frame["creator"].cast(pl.String), BETWEEN_CREATORS))
        self.values = cache(self._values)
        self.numbers = cache(self._numbers)
        self.flags = cache(self._flags)

    @staticmethod
    def of(catalog: Catalog) -> "Facts":
        if catalog not in _KNOWN:
            _KNOWN[catalog] = Facts(catalog)
        return _KNOWN[catalog]

    def cells(self, column: str) -> pl.Series:
        if column in self._cells:
            return self._cells[column]
        return pl.Series(column, [None] * self.size, pl.String)

    def among(self, ids: Iterable[str]) -> Truth:
        truth = np.full(self.size, NO, np.int8)
        truth[[self._row_of[each] for each in ids if each in self._row_of]] = YES
        return truth

    def _values(self, column: str) -> Names:
        """A cell may hold several, as "80% cotton, 20% wool" does."""
        return Names(_split(self.cells(column), _BETWEEN_VALUES))

    def _numbers(self, column: str) -> NDArray[np.float64]:
        """A sign or a word may stand around the number, as in "19,99 €". NaN is unknown."""
        figures = self.cells(column).str.extract(rf"^(?:[^\d-]{{0,4}}?)({FIGURE})\D{{0,12}}$")
        return np.asarray(cells.as_numbers(figures).to_numpy(), np.float64)

    def _flags(self, column: str) -> Truth:
        words = self.cells(column).str.to_lowercase()
        yes = words.is_in(["yes", "y", "true", "1", "x", "ja", "wahr"]).fill_null(False)
        no = words.is_in(["no", "n", "false", "0", "nein", "falsch"]).fill_null(False)
        return np.asarray(yes.to_numpy().astype(np.int8) - no.to_numpy(), np.int8)


def _split(column: pl.Series, separator: str) -> pl.Series:
    return column.str.replace_all(separator, "|").str.split("|")
