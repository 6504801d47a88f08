"""Delimited text into a grid of cells, whatever the separator and wherever the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from typing import Any

import polars as pl

from recvet.core.errors import InputError
from recvet.data.frames import ROW, require_shape
from recvet.data.header import find_header
from recvet.data.schemas import Schema

_SEPARATORS = ("::", "\t", ";", ",", "|")
# The csv module takes one character, so "::" is swapped for the ASCII unit separator.
_UNIT_SEPARATOR = "\x1f"
_PIECE = re.compile(r"(?s:.{1,1000000}).*\n?")
_ROWS_AT_ONCE = 20_000


class _QuotingError(InputError):
    pass


def read_grid(text: str, source: str, schema: Schema) -> tuple[pl.DataFrame, str]:
    """The cells as text, with their row numbers under `ROW`, and the separator."""
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    if hint := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):
        separator, text = hint[1], text[hint.end() - 1 :]
    else:
        separator = max(_SEPARATORS, key=lambda option: _merit(text[:200_000], option, schema))
    is_even = _is_even(text, separator)
    require_width = partial(require_shape, source, characters=len(text))
    # Tab and :: files seldom quote, so a quote in them is more likely part of a title.
    is_unquoted = is_even and separator in ("\t", "::") and separator in text
    if '"' not in text or is_unquoted:
        return _split(text, separator, require_width), separator
    try:
        return _parse(text, source, separator, require_width), separator
    except _QuotingError:
        if not is_even:
            raise
        return _split(text, separator, require_width), separator


def _lines(text: str) -> pl.Series:
    return pl.Series("line", [text]).str.split("\n").explode()


def _is_even(text: str, separator: str) -> bool:
    """Whether every line that is not blank has as many separators."""
    widths: set[int] = set()
    for piece in _PIECE.finditer(text):
        lines = _lines(piece[0])
        filled = lines.filter(lines.str.strip_chars() != "")
        widths.update(filled.str.count_matches(separator, literal=True).unique())
        if len(widths) > 1:
            break
    return len(widths) == 1


def _reader(text: str, separator: str, *, strict: bool) -> Any:
    if separator == "::":
        text, separator = text.replace("::", _UNIT_SEPARATOR), _UNIT_SEPARATOR
    # A StringIO takes four bytes a character, so it is given the text in pieces.
    lines = chain.from_iterable(io.StringIO(piece[0]) for piece in _PIECE.finditer(text))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _merit(sample: str, separator: str, schema: Schema) -> tuple[int, float]:
    """How many known columns this separator reveals, and how evenly it cuts the rows."""
    rows = [row for row in islice(_reader(sample, separator, strict=False), 200) if row]
    if not rows:
        return 0, 0.0
    if (header := find_header(rows, schema)) is not None:
        names = rows[header]
        return len(schema.match(names)), sum(len(row) == len(names) for row in rows) / len(rows)
    width, count = Counter(map(len, rows)).most_common(1)[0]
    return 0, count / len(rows) if width > 1 else 0.0


def _split(text: str, separator: str, require_width: Callable[[int, int], None]) -> pl.DataFrame:
    lines = _lines(text)
    cells = lines.str.split(separator)
    width = max(cells.list.len().unique())
    require_width(len(lines), width)
    grid = pl.DataFrame({str(n): cells.list.get(n, null_on_oob=True) for n in range(width)})
    cell = pl.all().str.strip_chars()
    unquoted = cell.str.slice(1).str.head(-1).str.replace_all('""', '"', literal=True)
    grid = grid.select(pl.when(cell.str.contains('^"([^"]|"")*"$')).then(unquoted).otherwise(cell))
    return grid.with_row_index(ROW, offset=1)


def _parse(
    text: str, source: str, separator: str, require_width: Callable[[int, int], None]
) -> pl.DataFrame:
    waiting, parts, height, width = _rows(text, source, separator), [], 0, 0
    while batch := list(islice(waiting, _ROWS_AT_ONCE)):
        starts, rows = zip(*batch, strict=True)
        require_width(height := height + len(rows), width := max(width, *map(len, rows)))
        columns = {str(index): cells for index, cells in enumerate(zip_longest(*rows))}
        part = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
        parts.append(part.with_columns(pl.Series(ROW, starts)))
    return pl.concat(parts, how="diagonal").select(pl.exclude(ROW), ROW)


def _rows(text: str, source: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the line that it starts on."""
    if separator != "\t":
        # Cells padded to line up have spaces after their closing quote.
        text = re.sub(rf'(?m)"(?<=[^"]") +(?=$|{re.escape(separator)})', '"', text)
    reader, start = _reader(text, separator, strict=True), 1
    try:
        for row in reader:
            yield start, row
            start = reader.line_num + 1
    except csv.Error:
        raise _QuotingError(
            f"{source}, row {start}: a quotation mark is opened and not closed properly. "
            'Close it, and write a quotation mark inside a quoted cell twice ("").'
        ) from None
