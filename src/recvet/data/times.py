"""Timestamps in any common spelling, as seconds since 1970."""

import re
from datetime import UTC, datetime

import polars as pl
from dateutil import parser

from recvet.data.cells import as_numbers, blank, present
from recvet.data.tables import Table

_DAY_AND_MONTH = r"^(\d{1,2})([./-]) ?(\d{1,2})[./-] ?(\d{4}|\d{2})\b,?"
_ISO_FORMATS = (
    *(f"%Y-%m-%d %H:%M{seconds}{zone}" for seconds in (":%S%.f", "") for zone in ("", "%#z")),
    "%Y-%m-%d",
)
_COMPACT_DATE = r"(19|20)\d\d[01]\d[0-3]\d"
_COMPACT_FORMATS = {rf"^{_COMPACT_DATE}$": "%Y%m%d", rf"^{_COMPACT_DATE}\d{{6}}$": "%Y%m%d%H%M%S"}
# Spreadsheets count days. These are their numbers for 1970-01-01 and 2100-01-01.
_SERIAL_1970, _SERIAL_2100 = 25_569, 73_051
_GERMAN_MONTHS = {
    "Jan": "januar|jänner",
    "Feb": "februar",
    "Mar": "märz|mär|mrz",
    "May": "mai",
    "Jun": "juni",
    "Jul": "juli",
    "Oct": "oktober|okt",
    "Dec": "dezember|dez",
}
_ZONE_HOURS = {"CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}
_CURE = 'set data.date_format, for example to "%d/%m/%Y".'


def timestamps(table: Table, date_format: str | None) -> pl.Series:
    cells = present(table.column("timestamp"))
    if date_format:
        seconds = _parse_each(cells, date_format)
        problem = "does not fit data.date_format. Correct one or the other."
    else:
        seconds = _from_numbers(cells)
        if seconds.null_count() > cells.null_count():
            dates = _with_time_of_day(blank(cells, seconds.is_not_null()), table)
            seconds = seconds.fill_null(_from_dates(table, dates))
        problem = f"is not a date that can be read. Correct it, or {_CURE}"
    is_unread = seconds.is_null() & cells.is_not_null()
    table.refuse("timestamp", is_unread, f"the timestamp {{}} {problem}")
    return seconds.alias("timestamp")


def _with_time_of_day(dates: pl.Series, table: Table) -> pl.Series:
    times = table.column("time_of_day")
    is_apart = times.str.contains(r"^\d\d?:\d\d") & ~dates.str.contains(":")
    return (dates + " " + times).zip_with(is_apart.fill_null(False), dates)


def _from_numbers(cells: pl.Series) -> pl.Series:
    for shape, date_format in _COMPACT_FORMATS.items():
        if cells.str.contains(shape).all():
            return _parse_each(cells, date_format)
    numbers = as_numbers(blank(cells, cells.str.contains(_DAY_AND_MONTH)))
    if numbers.is_between(_SERIAL_1970, _SERIAL_2100).all():
        return ((numbers - _SERIAL_1970) * 86_400).round()
    # Milli-, micro- and nanoseconds: as seconds, they would lie past the year 5000.
    while (numbers > 1e11).any():
        numbers = numbers.zip_with((numbers <= 1e11).fill_null(True), numbers / 1000)
    return numbers


def _from_dates(table: Table, cells: pl.Series) -> pl.Series:
    reordered = "$4-$3-$1" if _is_day_first(table, cells) else "$4-$1-$3"
    iso = (
        cells.str.replace(r"^(\d{1,2}[./-] ?\d{1,2}[./-] ?)([0-6]\d)\b", "${1}20$2")
        .str.replace(r"^(\d{1,2}[./-] ?\d{1,2}[./-] ?)([7-9]\d)\b", "${1}19$2")
        .str.replace(_DAY_AND_MONTH, reordered)
        .str.replace(r"(\d)T(\d)", "$1 $2")
    )
    seconds = pl.Series(dtype=pl.Float64).extend_constant(None, len(cells))
    for form in _ISO_FORMATS:
        parsed = iso.str.to_datetime(form, strict=False, time_unit="us")
        seconds = seconds.fill_null(parsed.dt.epoch("us") / 1e6)
        if seconds.null_count() == cells.null_count():
            return seconds
    return seconds.fill_null(_parse_each(blank(iso, seconds.is_not_null()), None))


def _is_day_first(table: Table, cells: pl.Series) -> bool:
    """Decide once for the whole column whether 01/02 is in January or February."""
    first, second = (cells.str.extract(_DAY_AND_MONTH, group).cast(pl.Int32) for group in (1, 3))
    if (first > 12).any():
        problem = "{} has the month first, but other rows have the day first. Use one order."
        table.refuse("timestamp", (first <= 12) & (second > 12), problem)
        return True
    if (second > 12).any():
        return False
    is_dotted = cells.str.extract(_DAY_AND_MONTH, 2) == "."
    problem = f"in {{}}, either number could be the month. To say which, {_CURE}"
    table.refuse("timestamp", (first != second) & ~is_dotted, problem)
    return True


def _parse_each(cells: pl.Series, date_format: str | None) -> pl.Series:
    known = {cell: _seconds(cell, date_format) for cell in cells.drop_nulls().unique()}
    return cells.replace_strict(known, default=None, return_dtype=pl.Float64).cast(pl.Float64)


def _seconds(cell: str, date_format: str | None) -> float | None:
    try:
        moment = datetime.strptime(cell, date_format) if date_format else _parse_freely(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, ArithmeticError, re.error):
        return None


def _parse_freely(cell: str) -> datetime:
    for english, german in _GERMAN_MONTHS.items():
        cell = re.sub(rf"\b({german})\b", english, cell, flags=re.IGNORECASE)
    moment = parser.parse(cell, default=datetime.min, tzinfos=_zone_offset)
    if moment.year == datetime.min.year:
        raise ValueError("a date needs its year")
    return moment


def _zone_offset(name: str | None, offset: int | None) -> int:
    """Seconds east of UTC. Left to itself, dateutil knows only the zone of this machine."""
    if offset is not None or name is None:
        return offset or 0
    if name not in _ZONE_HOURS:
        raise ValueError("unknown time zone")
    return _ZONE_HOURS[name] * 3600
