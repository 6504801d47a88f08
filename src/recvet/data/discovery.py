"""Guessing which of a folder's files is the catalog, and which the interactions."""

import re
from collections.abc import Mapping
from pathlib import Path

from recvet.core.errors import InputError
from recvet.data.schemas import CATALOG, INTERACTIONS, REQUESTS, USERS, Schema
from recvet.data.tables import read_table

_ENDINGS = re.compile(r"\.(csv|tsv|dat|item|inter|user|jsonl?|ndjson|parquet|xlsx)(\.gz)?$", re.I)
_USUAL_NAMES = {
    INTERACTIONS.name: "rating|inter|event|click|order|purchase|play|histor|bewertung|bestell",
    CATALOG.name: "catalog|katalog|item|movie|film|product|produkt|book|song|track|artist|artikel",
    USERS.name: "user|customer|kunde",
    REQUESTS.name: "request|quer|anfrage",
}


def discover(folder: Path, given: Mapping[str, Path]) -> dict[str, Path]:
    """A file for each role that one fits, by its columns; its name decides between several."""
    files = [
        path
        for place in (folder, folder / "data")
        for path in sorted(place.glob("*"))
        if _ENDINGS.search(path.name) and path.is_file() and path not in given.values()
    ]
    for path in given.values():
        if not path.is_file():
            raise InputError(f"{path} does not exist. Check the path.")
    found = dict(given)
    for schema in (INTERACTIONS, CATALOG, USERS, REQUESTS):
        if schema.name in found:
            continue
        usual = [path for path in files if re.search(_USUAL_NAMES[schema.name], path.name, re.I)]
        # Nearly any table has an id or some text, and a file without a header fits any role.
        others = [p for p in files if p not in usual and not p.name.endswith(".dat")]
        options = usual + others if schema in (INTERACTIONS, CATALOG) else usual
        if fitting := next((path for path in options if _fits(path, schema)), None):
            found[schema.name] = fitting
            files.remove(fitting)
    return found


def _fits(path: Path, schema: Schema) -> bool:
    try:
        table = read_table(path, schema)
    except InputError:
        return False
    # A table of users has a user and an id too, but names each user once.
    return schema is not INTERACTIONS or table.frame["user"].is_duplicated().any()
