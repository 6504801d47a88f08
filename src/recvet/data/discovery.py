"""Guessing which of a folder's files is the catalog, and which the interactions."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from recvet.core.errors import InputError
from recvet.core.files import read_bytes
from recvet.data.columns import Columns, with_columns
from recvet.data.schemas import CATALOG, INTERACTIONS, REQUESTS, USERS, Schema
from recvet.data.tables import read_table

_ENDINGS = re.compile(r"\.(csv|tsv|dat|item|inter|user|jsonl?|ndjson|parquet|xlsx)(\.gz)?$", re.I)
_USUAL_NAMES = {
    INTERACTIONS.name: "rating|inter|event|click|order|purchase|play|histor|bewertung|bestell",
    CATALOG.name: "catalog|katalog|item|movie|film|product|produkt|book|song|track|artist|artikel",
    USERS.name: "user|customer|kunde|applicant|candidate|shopper",
    REQUESTS.name: "request|quer|anfrage",
}


def discover(
    folder: Path, given: Mapping[str, Path], columns: Columns | None = None
) -> dict[str, Path]:
    """A file for each role that one fits, by its columns; its name decides between several."""
    for path in given.values():
        if not path.is_file():
            raise InputError(f"{path} does not exist. Check the path.")
    taken = {path.resolve() for path in given.values()}
    files = [
        path
        for place in (folder, folder / "data")
        for path in sorted(place.glob("*"))
        if _ENDINGS.search(path.name) and path.is_file() and path.resolve() not in taken
    ]
    found = dict(given)
    for schema in (INTERACTIONS, CATALOG, USERS, REQUESTS):
        if schema.name in found:
            continue
        options = (path for path in _options(files, schema) if _fits(path, schema, columns or {}))
        if fitting := next(options, None):
            found[schema.name] = fitting
            files.remove(fitting)
    return found


def _is_named_as(schema: Schema, path: Path) -> bool:
    return re.search(_USUAL_NAMES[schema.name], path.name, re.IGNORECASE) is not None


def _options(files: list[Path], schema: Schema) -> Iterator[Path]:
    """The files that could play a role, those with a usual name first."""
    usual = [path for path in files if _is_named_as(schema, path)]
    yield from usual
    # Nearly any table has an id or some text, so these two need their name.
    if schema in (USERS, REQUESTS):
        return
    for path in files:
        # A table of people has names too, and a file without a header fits any role.
        is_people = schema is CATALOG and _is_named_as(USERS, path)
        if path not in usual and not is_people and not _lacks_header(path):
            yield path


def _lacks_header(path: Path) -> bool:
    try:
        return re.match(rb"\d+::", read_bytes(path)) is not None
    except InputError:
        return False


def _fits(path: Path, schema: Schema, columns: Columns) -> bool:
    try:
        table = read_table(path, with_columns(schema, columns))
    except InputError:
        return False
    if schema in (INTERACTIONS, USERS):
        # Both have a user and an id, but only interactions name a user again and again.
        return table.frame["user"].is_duplicated().any() == (schema is INTERACTIONS)
    # package.json has a name too, but a catalog of one item leaves nothing to recommend.
    return len(table.frame) > 1 if schema is CATALOG else bool(table.headers)
