"""Numbers, years, truth values and lists, as people write them."""

import ast
import json
import re
from collections import Counter

import polars as pl

from recvet.data.tables import Table

_NO_VALUE = ["na", "n/a", "#n/a", "nan", "nat", "null", "none", "unknown", "\\n", "-", "?"]
_YES = ["true", "yes", "y", "t", "1", "1.0", "x", "ja", "wahr", "in stock", "available"]
_NO = ["false", "no", "n", "f", "0", "0.0", "nein", "falsch", "out of stock", "unavailable"]
_NO_CATEGORY = {"(no genres listed)", *_NO_VALUE}
_RECBOLE_SEPARATOR = " "


def present(cells: pl.Series) -> pl.Series:
    """Blank out "N/A" and its kin. Never for ids or titles, where "NA" is a value."""
    return cells.set(cells.str.to_lowercase().is_in(_NO_VALUE).fill_null(False), None)


def ids(table: Table, column: str) -> pl.Series:
    """Ids as written, unless a spreadsheet has given every one of them a ".0"."""
    cells = table.require(column)
    if cells.str.contains(r"^\d+[.,]0+$").all():
        return cells.str.replace(r"[.,]0+$", "")
    return cells


def as_numbers(cells: pl.Series) -> pl.Series:
    """Floats, or null where a cell is none. The column as a whole shows what a comma means."""
    cells = cells.str.replace_all(r"[\s'’]", "").str.replace("−", "-")
    with_comma = cells.filter(cells.str.contains(",", literal=True))
    if with_comma.str.contains(r"^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$").all():
        cells = cells.str.replace_all(",", "", literal=True)
    else:
        cells = cells.str.replace_all(r"\.(\d{3})", "$1").str.replace(",", ".", literal=True)
    if cells.str.contains(r"^\d{1,3}(\.\d{3}){2,}$").any():
        cells = cells.str.replace_all(".", "", literal=True)
    parsed = cells.cast(pl.Float64, strict=False)
    return parsed.set(~parsed.is_finite().fill_null(True), None)


def numbers(table: Table, column: str) -> pl.Series:
    cells = present(table.column(column))
    parsed = as_numbers(cells)
    table.refuse(
        column,
        parsed.is_null() & cells.is_not_null(),
        f"the {column} {{}} is not a number. Correct it, or leave the cell empty.",
    )
    return parsed


def years(table: Table) -> pl.Series:
    """The year in each cell, be it a number or a date. A year only ever helps, so junk is null."""
    cells = present(table.column("year"))
    in_date = cells.str.extract(r"(?:^|[^\d.,-]|\d[.-]\d\d?[.-])([12]\d{3})(?:\D|\d{4}$|$)")
    whole = cells.str.replace(r"^([12])[ ,.'\u00a0\u202f](\d{3})", "$1$2").str.extract(
        r"^(-?\d{1,4})(?:[.,]0+)?$"
    )
    return whole.fill_null(in_date).cast(pl.Int32).replace(0, None)


def truths(table: Table, column: str) -> pl.Series:
    """An empty cell is true, and a stock count is true above zero."""
    cells = present(table.column(column)).str.to_lowercase()
    is_yes = cells.is_in(_YES) | cells.str.contains(r"^[1-9]\d*$")
    table.refuse(
        column,
        ~(is_yes | cells.is_in(_NO)).fill_null(True),
        f"'{column}' is {{}}, which is neither true nor false. Write yes or no.",
    )
    return is_yes.fill_null(True)


def nested(cell: str) -> object:
    """The list or object in a cell that holds JSON or Python's spelling of it; else the cell."""
    if cell[:1] in "[{":
        for parse in (json.loads, ast.literal_eval):
            try:
                return parse(cell)
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return cell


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
    if table.headers.get("categories", "").endswith(":token_seq"):
        fallback = _RECBOLE_SEPARATOR
    else:
        fallback = "|"
    return next((mark for mark in "|;,>" if cells.str.contains(mark, literal=True).any()), fallback)


def _category_names(cell: str, separator: str) -> list[str]:
    value = nested(cell)
    if isinstance(value, list):
        parts = [str(part.get("name", "") if isinstance(part, dict) else part) for part in value]
    else:
        parts = cell.split(separator)
    names = (re.sub(r"\s+", " ", part).strip() for part in parts)
    return [name for name in names if name and name.casefold() not in _NO_CATEGORY]
