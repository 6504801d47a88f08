"""Typed frames and records into frames of text."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from recvet.core.errors import InputError
from recvet.data.delimited import ROW
from recvet.data.documents import Record
from recvet.data.schemas import plain


def from_memory(source: object, name: str) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return as_text(source.lazy().collect())
    if hasattr(source, "reset_index") and hasattr(source, "columns"):
        return _from_pandas(source)
    if isinstance(source, Sequence):
        rows = [row.model_dump() if hasattr(row, "model_dump") else row for row in source]
        if all(isinstance(row, Mapping) for row in rows):
            return from_records(list(enumerate(rows, start=1)))
    raise InputError(
        f"{name} is a {type(source).__name__}. Give a path, a pandas or polars frame, or a list "
        "of dicts."
    )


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
    rows = [{names[key]: cell for key, cell in record.items()} for _, record in records]
    columns = {name: _texts(row.get(name) for row in rows) for name in spellings.values()}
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
