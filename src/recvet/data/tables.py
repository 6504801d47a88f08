"""Any file or frame into one form: a table of text, with its columns named by role."""

import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import fastexcel
import polars as pl

from recvet.core.errors import InputError, clip
from recvet.core.files import decode, read_bytes
from recvet.data.delimited import HEADER_WITHIN, ROW, find_header, read_grid
from recvet.data.documents import read_records
from recvet.data.frames import as_text, from_memory, from_records
from recvet.data.schemas import Schema

Source: TypeAlias = Any
"""A path, a polars or pandas frame, or a list of dicts."""

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PADDING = " \t\n\u00a0\u200b\ufeff"


@dataclass(frozen=True)
class Table:
    """Every cell is text or null, so that ids stay as written. Nested cells hold JSON.

    `headers` gives the file's own name for each role, and `extras` the columns without a role.
    """

    source: str
    frame: pl.DataFrame
    headers: Mapping[str, str]
    extras: tuple[str, ...]
    notices: tuple[str, ...] = ()

    def __contains__(self, column: str) -> bool:
        return column in self.frame.columns

    def column(self, name: str) -> pl.Series:
        """The column, or nulls if the table has none by that name."""
        if name in self:
            return self.frame[name]
        return pl.Series(name, dtype=pl.String).extend_constant(None, len(self.frame))

    def error(self, index: int, problem: str) -> InputError:
        return InputError(f"{self.source}, row {self.frame[ROW][index]}: {problem}")

    def refuse(self, column: str, is_bad: pl.Series, problem: str) -> None:
        """Raise for the first bad row. `{}` in `problem` stands for its cell."""
        if is_bad.any():
            index = is_bad.arg_true()[0]
            cell = repr(clip(self.frame[column][index] or "", 60))
            raise self.error(index, problem.replace("{}", cell))

    def require(self, column: str) -> pl.Series:
        cells = self.frame[column]
        self.refuse(
            column, cells.is_null(), f"the {column} is empty. Fill it in or remove the row."
        )
        return cells


def read_table(source: Source, schema: Schema, encoding: str | None = None) -> Table:
    notices: list[str] = []
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        frame = _from_file(Path(name), schema, encoding, notices)
    else:
        name = f"the {schema.name} table"
        frame = from_memory(source, name)
    frame = _without_blank_rows(frame)
    if frame.is_empty():
        raise InputError(f"{name} has no rows. Check that it is the right file, and complete.")
    header = [column for column in frame.columns if column != ROW]
    roles = schema.match(header)
    for role in schema.required:
        if role not in roles:
            raise schema.missing(name, role, header)
    extras = tuple(c for c in header if c not in roles.values() and c not in schema.roles)
    kept = {ROW: ROW, **roles, **{column: column for column in extras}}
    named = pl.DataFrame({role: frame[column] for role, column in kept.items()})
    trimmed = pl.exclude(ROW, *schema.verbatim).str.strip_chars(_PADDING).replace("", None)
    return Table(name, named.with_columns(trimmed), roles, extras, tuple(notices))


def _from_file(
    path: Path, schema: Schema, encoding: str | None, notices: list[str]
) -> pl.DataFrame:
    """The content decides the format, since file endings are often wrong."""
    content, source = read_bytes(path), str(path)
    try:
        if content.startswith(b"PAR1"):
            return as_text(pl.read_parquet(io.BytesIO(content)))
        if content.startswith(_WORKBOOK_MARKS):
            return _under_header(_best_sheet(content, schema), source, schema, notices)
    except (pl.exceptions.PolarsError, fastexcel.FastExcelError, OSError):
        raise InputError(
            f"{source} is a damaged workbook or Parquet file, or an archive. Unpack it, or "
            "export it again."
        ) from None
    text, guessed = decode(content, source, encoding)
    if guessed:
        notices.append(
            f"{source} is not UTF-8, so it was read as {guessed}. If titles look wrong, name its "
            "encoding (data.encoding, or --encoding)."
        )
    if not text.strip():
        return pl.DataFrame()
    if re.match(r"\s*(\{|\[\s*[\[{\]])", text):
        return from_records(read_records(text, source))
    grid, separator = read_grid(text, source, schema)
    return _under_header(grid, source, schema, notices, separator)


def _best_sheet(content: bytes, schema: Schema) -> pl.DataFrame:
    """The first sheet that has the columns that we need."""
    book = fastexcel.read_excel(content)
    sheets = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
        for name in book.sheet_names
    )
    grids = [as_text(sheet) for sheet in sheets if sheet.width] or [pl.DataFrame({ROW: []})]
    for grid in grids:
        if any(set(schema.required) <= set(schema.match(row)) for row in _first_rows(grid)):
            return grid
    return grids[0]


def _without_blank_rows(frame: pl.DataFrame) -> pl.DataFrame:
    if frame.width <= 1:
        return frame.clear()
    return frame.filter(pl.any_horizontal(pl.exclude(ROW).str.strip_chars(_PADDING) != ""))


def _first_rows(grid: pl.DataFrame) -> list[list[str]]:
    rows = grid.drop(ROW).head(HEADER_WITHIN).rows()
    return [[(cell or "").strip(_PADDING) for cell in row] for row in rows]


def _under_header(
    grid: pl.DataFrame, source: str, schema: Schema, notices: list[str], separator: str = ""
) -> pl.DataFrame:
    grid = _without_blank_rows(grid)
    if grid.is_empty():
        return grid
    rows = _first_rows(grid)
    header = find_header(rows, schema)
    if header is not None and (separator != "::" or header == 0):
        names, body = rows[header], grid.slice(header + 1)
    elif (names := _by_position(rows[0], schema, separator)) != rows[0]:
        body = grid
        notices.append(f"{source} has no header, so its columns were read as {', '.join(names)}.")
    else:
        names = max(rows[:5], key=lambda row: sum(map(bool, row)))
        return _named(grid, names)
    _refuse_overflow(body, names, source)
    body = _named(body, names)
    # Files pasted together repeat their header.
    differs = [body[name].ne_missing(name) for name in body.columns if name != ROW]
    return body.filter(pl.any_horizontal(differs))


def _by_position(first: list[str], schema: Schema, separator: str) -> list[str]:
    """Names for a file without a header, where that is safe; otherwise `first` itself."""
    width = max(index for index, cell in enumerate(first, start=1) if cell)
    is_numeric = all(re.fullmatch(r"[\d.]+", cell) for cell in first[:width])
    is_safe = separator == "::" or (is_numeric and "item" in schema.positions)
    return list(schema.positions[:width]) if is_safe and width <= len(schema.positions) else first


def _refuse_overflow(body: pl.DataFrame, names: list[str], source: str) -> None:
    width = max(index for index, name in enumerate(names, start=1) if name)
    beyond = [name for name in body.columns if name != ROW][width:]
    if beyond:
        overflowing = body.filter(pl.any_horizontal(pl.col(beyond).str.strip_chars() != ""))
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
