"""Numbers, years, truth values and lists, as people write them."""

import ast
import json
import re
from collections import Counter
from typing import Any

import polars as pl

from recvet.core.unicode import with_whole_characters
from recvet.data.tables import Table

_NO_VALUE = ["na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "\\n", "-", "?"]
_YES = ["true", "yes", "y", "t", "x", "ja", "wahr", "in stock", "available"]
_NO = ["false", "no", "n", "f", "nein", "falsch", "out of stock", "unavailable"]
# A catalog's column of statuses.
_YES += ["open", "active", "live", "low stock", "limited stock"]
_NO += ["closed", "filled", "inactive", "expired", "discontinued", "sold out"]
_NO_CATEGORY = {"(no genres listed)", *_NO_VALUE}
_POINT_ZERO = r"[.,]0+$"
_YEAR_IN_DATE = r"(?:^|[^\d.,-]|\pL[.,-]|\d[.-]\d\d?[.-])([12]\d{3})(?:\D|\d{4}$|$)"
_GROUPED_BY_COMMAS = r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$"
_GROUPED_BY_POINTS = r"^-?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$"


def blank(cells: pl.Series, where: pl.Series) -> pl.Series:
    return cells.set(where.fill_null(False), None)


def present(cells: pl.Series) -> pl.Series:
    """Blank out "N/A" and its kin. Never for ids or titles, where "NA" is a value."""
    return blank(cells, cells.str.to_lowercase().is_in(_NO_VALUE))


def ids(table: Table, column: str) -> pl.Series:
    """Ids as written, unless a spreadsheet has changed them."""
    cells = table.require(column)
    table.refuse(
        column,
        cells.str.contains(r"^\d[.,]\d+[eE]\+\d+$"),
        f"a spreadsheet has rounded the {column} to {{}}. Export that column again, as text.",
    )
    return without_point_zero(cells)


def without_point_zero(cells: pl.Series) -> pl.Series:
    """Undo a column's trip through floating point, which gives every cell a ".0"."""
    is_float = cells.str.contains(rf"^\d+{_POINT_ZERO}").all()
    return cells.str.replace(_POINT_ZERO, "") if is_float else cells


def as_numbers(cells: pl.Series) -> pl.Series:
    """Floats, or null where a cell is none."""
    parsed = cells.cast(pl.Float64, strict=False)
    if parsed.null_count() > cells.null_count():
        parsed = _plainly_spelt(cells).cast(pl.Float64, strict=False)
    return blank(parsed, ~parsed.is_finite())


def _plainly_spelt(cells: pl.Series) -> pl.Series:
    """With a decimal point and no grouping. The column as a whole shows what a comma means."""
    cells = cells.str.normalize("NFKC").str.replace_all(r"[\s'’]", "").str.replace("−", "-")
    has_comma = cells.str.contains(r"^[-\d.]+,\d+$")
    has_decimal_comma = has_comma & ~cells.str.contains(_GROUPED_BY_COMMAS)
    if has_decimal_comma.any() or cells.str.contains(r"^\d{1,3}(\.\d{3}){2,}$").any():
        return _ungrouped(cells, _GROUPED_BY_POINTS, ".").str.replace(",", ".", literal=True)
    return _ungrouped(cells, _GROUPED_BY_COMMAS, ",")


def _ungrouped(cells: pl.Series, pattern: str, mark: str) -> pl.Series:
    is_grouped = cells.str.contains(pattern).fill_null(False)
    return cells.str.replace_all(mark, "", literal=True).zip_with(is_grouped, cells)


def numbers(table: Table, column: str) -> pl.Series:
    cells = present(table.column(column))
    is_ambiguous = cells.str.contains(r"^-?[1-9]\d{0,2},\d{3}$")
    if not (cells.str.contains("[.,]") & ~is_ambiguous).any():
        table.refuse(
            column,
            is_ambiguous,
            f"in the {column} {{}}, the comma could mark decimals or thousands. Save the column "
            "with a decimal point and no thousands separator.",
        )
    parsed = as_numbers(cells)
    table.refuse(
        column,
        parsed.is_null() & cells.is_not_null(),
        f"the {column} {{}} is not a number. Correct it, or leave the cell empty.",
    )
    return parsed


def years(table: Table) -> pl.Series:
    """The year in each cell, be it a number or a date. A year only ever helps, so junk is null."""
    cells = present(table.column("year")).str.normalize("NFKC")
    ungrouped = cells.str.replace(r"^([12])[ ,.'](\d{3})", "${1}${2}")
    whole = ungrouped.str.extract(r"^(-?\d{1,4})(?:[.,]0+)?$")
    in_date = cells.str.extract(_YEAR_IN_DATE)
    return whole.fill_null(in_date).cast(pl.Int32).replace(0, None)


def truths(table: Table, column: str) -> pl.Series:
    """An empty cell is true, and a stock count is true above zero."""
    cells = present(table.column(column)).str.to_lowercase()
    stock = as_numbers(cells)
    is_yes = cells.is_in(_YES) | (stock > 0).fill_null(False)
    table.refuse(
        column,
        ~(is_yes | cells.is_in(_NO) | stock.is_not_null()),
        f"'{column}' is {{}}, which is neither true nor false. Write yes or no.",
    )
    return is_yes.fill_null(True)


def flags(table: Table, column: str) -> pl.Series:
    """As `truths`, but an empty cell is null."""
    return blank(truths(table, column), present(table.column(column)).is_null())


def nested(cell: str) -> object:
    """The list or object in a cell that holds JSON or Python's spelling of it; else the cell."""
    if cell.startswith(("[", "{")):
        for parse in (json.loads, _python_value):
            try:
                return parse(with_whole_characters(cell))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return cell


def _python_value(cell: str) -> object:
    value = ast.literal_eval(cell)
    repr(value)  # It raises for a hexadecimal number that is too long to be written out.
    return value


def elements(cell: str | None) -> list[Any]:
    """A list, or names joined by "|"."""
    value = nested(cell or "")
    if isinstance(value, list):
        return value
    return [name for part in (cell or "").split("|") if (name := part.strip())]


def categories(table: Table) -> pl.Series:
    """Each item's categories. Spellings that differ only in case become the commonest one."""
    cells = table.column("categories")
    counts = Counter(cells.drop_nulls())
    separator = _list_separator(table, cells)
    lists = {cell: _category_names(cell, separator) for cell in counts}
    uses: Counter[str] = Counter()
    for cell, names in lists.items():
        uses.update(dict.fromkeys(names, counts[cell]))
    spelling = {name.casefold(): name for name in sorted(uses, key=lambda n: (uses[n], n))}
    merged = {
        cell: list(dict.fromkeys(spelling[name.casefold()] for name in names))
        for cell, names in lists.items()
    }
    lookup = pl.DataFrame(
        {"cell": list(merged), "categories": list(merged.values())},
        schema={"cell": pl.String, "categories": pl.List(pl.String)},
    )
    joined = cells.to_frame("cell").join(lookup, on="cell", how="left", maintain_order="left")
    return joined["categories"].fill_null([])


def _list_separator(table: Table, cells: pl.Series) -> str:
    is_recbole = table.headers.get("categories", "").endswith(":token_seq")
    marks = "| " if is_recbole else "|;,>"
    return next((mark for mark in marks if cells.str.contains(mark, literal=True).any()), "|")


def _category_names(cell: str, separator: str) -> list[str]:
    value = nested(cell)
    if isinstance(value, list):
        parts = [str(part.get("name", "") if isinstance(part, dict) else part) for part in value]
    else:
        parts = cell.split(separator)
    names = (re.sub(r"\s+", " ", part).strip() for part in parts)
    return [name for name in names if name and name.casefold() not in _NO_CATEGORY]
