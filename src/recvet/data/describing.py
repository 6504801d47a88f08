"""Saying how files are understood, so that a column which is not recognised is noticed at once."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from recvet.core.errors import InputError, clip
from recvet.data.columns import Columns, with_columns
from recvet.data.schemas import DATASET_SCHEMAS, Schema
from recvet.data.tables import Table, read_table

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
_MOST_UNUSED = 5
_LONGEST_LINE = 200


def roles_in(path: Path, table_name: str, columns: Columns) -> Iterator[str]:
    """A line each for the columns with a role, those without, and the roles that are left."""
    schema = with_columns(DATASET_SCHEMAS[table_name], columns)
    if (table := _as_far_as_it_reads(path, schema)) is None:
        return
    parts = {
        "reads": [f"{role} = {column}" for role, column in table.headers.items()],
        "others": list(table.extras),
        "lacks": [role for role in schema.roles if role not in (*table.headers, "time_of_day")],
    }
    for heading, names in parts.items():
        if names and (heading != "lacks" or table.extras):
            yield clip(f"{heading:<7} {', '.join(names)}", _LONGEST_LINE)


def unused_tables(folder: Path, used: Collection[Path]) -> Iterator[str]:
    """With their columns."""
    taken = {path.resolve() for path in used}
    files = (path for place in (folder, folder / "data") for path in sorted(place.glob("*")))
    unused = [path for path in files if path.suffix in _TABLES and path.resolve() not in taken]
    for path in unused[:_MOST_UNUSED]:
        table = _as_far_as_it_reads(path, Schema("any", {}, required=()))
        holds = ", ".join(table.own_names) if table else "it cannot be read"
        yield clip(f"{path} ({holds})", _LONGEST_LINE)


def _as_far_as_it_reads(path: Path, schema: Schema) -> Table | None:
    # The required columns help to find a header that stands below a title.
    for attempt in (schema, replace(schema, required=())):
        try:
            return read_table(path, attempt)
        except InputError:
            continue
    return None
