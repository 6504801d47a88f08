"""Timestamps in any common spelling, as seconds since 1970."""

import re
from datetime import UTC, datetime

import polars as pl
from dateutil import parser

from recvet.data.cells import as_numbers, present
from recvet.data.tables import Table

_DAY_AND_MONTH = r"^(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b,?"
_ISO_FORMATS = (
    *(f"%Y-%m-%d %H:%M{seconds}{zone}" for seconds in (":%S%.f", "") for zone in ("", "%#z")),
    "%Y-%m-%d",
)
_CURE = 'Set data.date_format, for example to "%d/%m/%Y".'
_GERMAN_MONTHS = {
    "januar": "Jan", "februar": "Feb", "märz": "Mar", "mär": "Mar", "mai": "May",

        "juni": "Jun",
        "juli": "Jul",
        "oktober": "Oct",
        "okt": "Oct",
        "dezember": "Dec",
        "dez": "Dec"
    ,
}


def timestamps(table: Table, date_format: str | None) -> pl.Series:
    cells = present(table.column("timestamp"))
    if date_format:
        seconds = _parse_each(cells, date_format)
    else:
        seconds = _from_numbers(cells)
        if seconds.null_count() > cells.null_count():
            dates = cells.set(seconds.is_not_null(), None)
            seconds = seconds.fill_null(_from_dates(table, dates))
    table.refuse(
        "timestamp",
        seconds.is_null() & cells.is_not_null(),
        f"the timestamp {{}} is not a date that can be read. Correct it. Or: {_CURE}",
    )
    return seconds.alias("timestamp")


def _from_numbers(cells: pl.Series) -> pl.Series:
    if cells.str.contains(r"^(19|20)\d\d[01]\d[0-3]\d$").all():
        return _parse_each(cells, "%Y%m%d")
    seconds = as_numbers(cells.set(cells.str.contains(_DAY_AND_MONTH).fill_null(False), None))
    # Milli-, micro- and nanoseconds: as seconds, they would lie past the year 5000.
    while (seconds > 1e11).any():
        seconds = seconds.zip_with((seconds <= 1e11).fill_null(True), seconds / 1000)
    return seconds


def _from_dates(table: Table, cells: pl.Series) -> pl.Series:
    reordered = "$4-$3-$1" if _is_day_first(table, cells) else "$4-$1-$3"
    iso = (
        cells.str.replace(r"^(\d{1,2}[./-]\d{1,2}[./-])([0-6]\d)\b", "${1}20$2")
        .str.replace(r"^(\d{1,2}[./-]\d{1,2}[./-])([7-9]\d)\b", "${1}19$2")
        .str.replace(_DAY_AND_MONTH, reordered)
        .str.replace(r"(\d)T(\d)", "$1 $2")
    )
    seconds = pl.Series(dtype=pl.Float64).extend_constant(None, len(cells))
    for form in _ISO_FORMATS:
        parsed = iso.str.to_datetime(form, strict=False, time_unit="us")
        seconds = seconds.fill_null(parsed.dt.epoch("us") / 1e6)
    return seconds.fill_null(_parse_each(iso.set(seconds.is_not_null(), None), None))


def _is_day_first(table: Table, cells: pl.Series) -> bool:
    """Decide once for the whole column whether 01/02 is in January or February."""
    first, second = (cells.str.extract(_DAY_AND_MONTH, group).cast(pl.Int32) for group in (1, 3))
    if (first > 12).any():
        problem = "{} has the month first, but other rows have the day first. Use one order."
        table.refuse("timestamp", (second > 12).fill_null(False), problem)
        return True
    if (second > 12).any():
        return False
    is_dotted = cells.str.extract(_DAY_AND_MONTH, 2) == "."
    problem = f"in {{}}, either number could be the month. {_CURE}"
    table.refuse("timestamp", ((first != second) & ~is_dotted).fill_null(False), problem)
    return True


def _parse_each(cells: pl.Series, date_format: str | None) -> pl.Series:
    def seconds(cell: str) -> float | None:
        try:
            if date_format:
                moment = datetime.strptime(cell, date_format)
            else:
                english = re.sub(
                    r"[^\W\d]+", lambda m: _GERMAN_MONTHS.get(m[0].lower(), m[0]), cell
                )
                moment = parser.parse(english, default=datetime(1970, 1, 1))
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            return None

    known = {cell: seconds(cell) for cell in cells.drop_nulls().unique()}
    return cells.replace_strict(known, default=None, return_dtype=pl.Float64)
