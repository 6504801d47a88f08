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

from recvet.core.errors import InputError, clip, suggest
from recvet.core.files import decode, read_bytes, without_code_fence
from recvet.core.limits import LONGEST_CELL
from recvet.data.delimited import read_grid
from recvet.data.documents import is_json, read_records
from recvet.data.frames import (
    PADDING,
    ROW,
    as_text,
    from_memory,
    from_records,
    require_shape,
    without_blank_rows,
)
from recvet.data.header import has_header, under_header
from recvet.data.schemas import Schema, attribute_name, plain

Source: TypeAlias = Any
"""A path, a polars or pandas frame, or a list of dicts."""

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TERMINAL_COLOUR = r"\x1b\[[0-9;]*m"
_PANDAS_INDEX = re.compile(r"Unnamed: \d+|__index_level_\d+__")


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

    @property
    def own_names(self) -> list[str]:
        return [*self.headers.values(), *self.extras]

    def reads(self, column: str, *, as_role: str) -> bool:
        return as_role in self.headers and plain(self.headers[as_role]) == plain(column)

    def attributes(self) -> dict[str, pl.Series]:
        """The columns without a role, sorted, under names that do not depend on letter case."""
        named = {attribute_name(name): self.frame[name] for name in reversed(self.extras)}
        return dict(sorted(named.items()))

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
    frame = without_blank_rows(frame)
    if frame.is_empty():
        raise InputError(f"{name} has no rows. Check that it is the right file, and complete.")
    _refuse_long_cells(frame, name)
    header = [column for column in frame.drop(ROW).columns if not _PANDAS_INDEX.fullmatch(column)]
    roles = schema.match(header)
    for role in schema.required:
        if role not in roles:
            raise schema.missing(name, role, header)
    extras = tuple(c for c in header if c not in roles.values() and c not in schema.roles)
    kept = {**roles, **{column: column for column in extras}}
    cells = {role: _tidy(frame[column], role in schema.verbatim) for role, column in kept.items()}
    return Table(name, pl.DataFrame({ROW: frame[ROW], **cells}), roles, extras, tuple(notices))


def read_named(
    source: Source, schema: Schema, columns: Mapping[str, str], encoding: str | None
) -> Table:
    """With the user's `--column` names, each of which must be there."""
    if role := min(columns.keys() - schema.roles.keys(), default=None):
        raise InputError(f"--column knows no '{role}'. {suggest(role, schema.roles)}")
    table = read_table(source, schema.choosing(columns), encoding)
    for role, name in columns.items():
        if not table.reads(name, as_role=role):
            hint = suggest(name, table.own_names)
            raise InputError(f"{table.source} has no column '{name}'. {hint}")
    return table


def _refuse_long_cells(frame: pl.DataFrame, source: str) -> None:
    for cells in frame.drop(ROW) if frame.estimated_size() > LONGEST_CELL else ():
        if (is_long := cells.str.len_bytes() > LONGEST_CELL).any():
            raise InputError(
                f"{source}, row {frame[ROW][is_long.arg_true()[0]]}: the cell under "
                f"'{clip(cells.name, 30)}' is over the limit of {LONGEST_CELL:,} bytes. Shorten it."
            )


def _tidy(cells: pl.Series, keep_padding: bool) -> pl.Series:
    # Most cells of a large file are plain ids and numbers, on which this slow step is wasted.
    if len(odd := cells.str.contains(r"[^\t\n -~]").arg_true()):
        tidied = cells[odd].str.replace_all(_TERMINAL_COLOUR, "").str.normalize("NFC")
        cells = cells.clone().scatter(odd, tidied)
    return cells if keep_padding else cells.str.strip_chars(PADDING).replace("", None)


def _from_file(
    path: Path, schema: Schema, encoding: str | None, notices: list[str]
) -> pl.DataFrame:
    """The content decides the format, since file endings are often wrong."""
    content, source = read_bytes(path), str(path)
    try:
        if content.startswith(b"PAR1"):
            return as_text(pl.read_parquet(io.BytesIO(content)))
        if content.startswith(_WORKBOOK_MARKS):
            return under_header(_best_sheet(content, schema), source, schema, notices)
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
    del content
    text = without_code_fence(text)
    if not text or text.isspace():
        return pl.DataFrame()
    if is_json(text):
        records = read_records(text, source)
        keys = {key for _, record in records for key in record}
        require_shape(source, len(records), len(keys), len(text))
        return from_records(records)
    grid, separator = read_grid(text, source, schema)
    return under_header(grid, source, schema, notices, separator)


def _best_sheet(content: bytes, schema: Schema) -> pl.DataFrame:
    """The first sheet that has the columns that we need."""
    book = fastexcel.read_excel(content)
    sheets = (
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
        for name in book.sheet_names
    )
    grids = [as_text(sheet) for sheet in sheets if sheet.width] or [pl.DataFrame({ROW: []})]
    return next((grid for grid in grids if has_header(grid, schema)), grids[0])
