"""Typed frames and records into frames of text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl
from pydantic import BaseModel

from recvet.core.errors import InputError
from recvet.core.limits import MOST_COLUMNS
from recvet.data.documents import Record
from recvet.data.schemas import plain

ROW = "row in the file"
PADDING = " \t\r\n\x00\u00a0\u200b\u3000\ufeff"

_FEW_CELLS = 1_000_000
_MOST_CELLS_PER_CHARACTER = 20


def require_shape(source: str, rows: int, columns: int, characters: int) -> None:
    """Every row is filled up to the widest, so a small file could ask for billions of cells."""
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{source} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Check that its "
            "rows are on lines of their own."
        )
    if rows * columns > max(_FEW_CELLS, _MOST_CELLS_PER_CHARACTER * characters):
        raise InputError(
            f"{source} has {rows:,} rows and up to {columns:,} columns, but nearly all cells are "
            "missing. Remove the rows or keys that make it so wide."
        )


def from_memory(source: object, name: str) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return as_text(source.lazy().collect())
    if hasattr(source, "reset_index") and hasattr(source, "columns"):
        return _from_pandas(source)
    if isinstance(source, Sequence):
        rows = [_fields(row) if isinstance(row, BaseModel) else row for row in source]
        if all(isinstance(row, Mapping) for row in rows):
            return from_records(list(enumerate(rows, start=1)))
    raise InputError(
        f"{name} is a {type(source).__name__}. Give a path, a pandas or polars frame, or a list "
        "of dicts."
    )


def _fields(model: BaseModel) -> dict[str, Any]:
    """Only what was set, so that a default does not override the audit's own settings."""
    return model.model_dump(exclude_unset=True)


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, because polars' own conversion needs pyarrow and refuses mixed types."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns = {}
    for name, cells in frame.items():
        values = cells.to_numpy()
        if values.dtype.kind not in "biuf" or not hasattr(cells.dtype, "char"):
            values = _texts(cells.astype(object).where(cells.notna(), None))
        columns[str(name)] = values
    return as_text(pl.DataFrame(columns))


def from_records(records: list[Record]) -> pl.DataFrame:
    """Keys that differ only in spelling, as "userId" and "user_id" do, share a column."""
    keys = dict.fromkeys(key for _, record in records for key in record)
    spellings: dict[str, str] = {}
    names = {key: spellings.setdefault(plain(str(key)), str(key)) for key in keys}
    cells: dict[str, list[str | None]] = {
        name: [None] * len(records) for name in spellings.values()
    }
    for index, (_, record) in enumerate(records):
        for key, cell in record.items():
            cells[names[key]][index] = _text(cell)
    columns = {name: pl.Series(texts, dtype=pl.String) for name, texts in cells.items()}
    return pl.DataFrame({**columns, ROW: [row for row, _ in records]})


def as_text(frame: pl.DataFrame) -> pl.DataFrame:
    def convert(cells: pl.Series) -> pl.Series:
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
            return _texts(cells.to_list()).alias(cells.name)
        if cells.dtype.is_float():
            # One missing value makes pandas turn a column of ids into floats.
            return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return cells.cast(pl.String)

    return pl.DataFrame([convert(cells) for cells in frame]).with_row_index(ROW, offset=1)


def without_blank_rows(frame: pl.DataFrame) -> pl.DataFrame:
    if frame.width <= 1:
        return frame.clear()
    return frame.filter(pl.any_horizontal(pl.exclude(ROW).str.strip_chars(PADDING) != ""))


def _texts(values: Iterable[object]) -> pl.Series:
    return pl.Series([_text(value) for value in values], dtype=pl.String)


def _text(value: object) -> str | None:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or value != value:
        return None
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=str)
    encoded = value if isinstance(value, bytes) else str(value).encode(errors="replace")
    return encoded.decode(errors="replace")
