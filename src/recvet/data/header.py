"""Finding the table in a grid of cells: its header, and the rows that belong under it."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from recvet.core.errors import InputError
from recvet.data.frames import PADDING, ROW, without_blank_rows
from recvet.data.schemas import Schema

_HEADER_WITHIN = 40
_TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt(summe|ergebnis)?:?", re.IGNORECASE)


def find_header(rows: Sequence[Sequence[str]], schema: Schema) -> int | None:
    """The index of the row that names the most known columns; a title may stand above it."""
    # A row that opens with an id is data, even if its item is called "Name".
    matches = [{} if row[0].isdigit() else schema.match(row) for row in rows[:_HEADER_WITHIN]]
    merits = [(set(schema.required) <= set(found), len(found)) for found in matches]
    return merits.index(max(merits)) if any(matches) else None


def has_header(grid: pl.DataFrame, schema: Schema) -> bool:
    matches = map(schema.match, _first_rows(grid))
    return any(found and set(schema.required) <= set(found) for found in matches)


def under_header(
    grid: pl.DataFrame, source: str, schema: Schema, notices: list[str], separator: str = ""
) -> pl.DataFrame:
    """The grid's rows of data, with named columns."""
    grid = without_blank_rows(grid)
    if grid.is_empty():
        return grid
    rows = _first_rows(grid)
    if (header := find_header(rows, schema)) is not None:
        names, body = rows[header], grid.slice(header + 1)
    elif names := _names_by_position(rows[0], schema, separator):
        body = grid
        notices.append(f"{source} has no header, so its columns were read as {', '.join(names)}.")
    else:
        # The caller reports what is missing, and quotes the likeliest header.
        return _named(grid, max(rows[:5], key=lambda row: sum(map(bool, row))))
    if twice := [name for name, times in Counter(names).items() if name and times > 1]:
        notices.append(f"{source} has several columns called '{twice[0]}'. The first was read.")
    _refuse_overflow(body, names, source)
    body = _without_repeated_headers(_named(body, names))
    if len(body) > 1 and _is_total(body.drop(ROW).row(-1)):
        notices.append(f"{source}: row {body[ROW][-1]} holds totals, and was left out.")
        return body.head(-1)
    return body


def _first_rows(grid: pl.DataFrame) -> list[list[str]]:
    rows = grid.drop(ROW).head(_HEADER_WITHIN).rows()
    return [[(cell or "").strip(PADDING) for cell in row] for row in rows]


def _width(row: list[str]) -> int:
    return max(index for index, cell in enumerate(row, start=1) if cell)


def _names_by_position(first: list[str], schema: Schema, separator: str) -> list[str]:
    """Names for a file without a header, where a convention makes that safe."""
    width = _width(first)
    is_numeric = all(re.fullmatch(r"[\d.]+", cell) for cell in first[:width])
    if schema.is_often_bare and width == len(schema.positions):
        return list(schema.positions)
    is_safe = separator == "::" or (is_numeric and "item" in schema.positions)
    return list(schema.positions[:width]) if is_safe and 1 < width <= len(schema.positions) else []


def _refuse_overflow(body: pl.DataFrame, names: list[str], source: str) -> None:
    width = _width(names)
    if beyond := body.drop(ROW).columns[width:]:
        overflowing = without_blank_rows(body.select(ROW, *beyond))
        if len(overflowing):
            raise InputError(
                f"{source}, row {overflowing[ROW][0]}: it has more cells than the header's "
                f"{width}. Put quotation marks around any cell that holds the separator."
            )


def _named(grid: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    columns: dict[str, pl.Series] = {}
    for name, cells in zip(names, grid.drop(ROW), strict=False):
        if name:
            columns.setdefault(name, cells)
    return pl.DataFrame({**columns, ROW: grid[ROW]})


def _without_repeated_headers(body: pl.DataFrame) -> pl.DataFrame:
    """Files that were pasted together repeat their header."""
    differs = [cells.str.strip_chars(PADDING).ne_missing(cells.name) for cells in body.drop(ROW)]
    return body.filter(pl.any_horizontal(differs))


def _is_total(row: Sequence[str | None]) -> bool:
    """A label and sums, with a gap where a column has none. An item called "Total" has no gap."""
    label, *others = ((cell or "").strip(PADDING) for cell in row)
    has_only_sums = all(re.fullmatch(r"[\d.,\s-]*", cell) for cell in others)
    return bool(_TOTAL.fullmatch(label)) and has_only_sums and "" in others
