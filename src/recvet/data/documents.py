"""JSON and JSON Lines into records."""

import json
import re
from collections.abc import Iterator
from typing import Any

from recvet.core.errors import InputError, clip

Record = tuple[int, dict[str, Any]]

_SPACE = re.compile(r"[\s\ufeff]*")


def read_records(text: str, source: str) -> list[Record]:
    """Each record with its line, or with its place in the array."""
    documents = list(json_values(text, source))
    if len(documents) == 1:
        documents = list(enumerate(_unwrap(documents[0][1]), start=1))
    for row, record in documents:
        if not isinstance(record, dict):
            raise InputError(
                f"{source}, row {row}: {clip(json.dumps(record), 40)} is not a JSON object. "
                'Write each record as {"column": value}.'
            )
    return documents


def json_values(text: str, source: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    position, line = 0, 1
    while (space := _SPACE.match(text, position)) and (start := space.end()) < len(text):
        line += text.count("\n", position, start)
        try:
            document, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # An unfinished line of JSON Lines is noticed only on the next one.
            row = line if line > 1 else error.lineno
            raise InputError(
                f"{source}, row {row}: this is not valid JSON ({error.msg}). Mend or remove it."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(f"{source}, row {line}: this JSON is too deep or large.") from None
        yield line, document
        line += text.count("\n", start, position)


def _unwrap(document: object) -> list[Any]:
    """The records of one document: an array, an array under a key, or pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    if values and all(isinstance(value, dict) for value in values) and "user" not in document:
        if all(key.isdigit() for key in values[0]):
            return [{name: cells.get(key) for name, cells in document.items()} for key in values[0]]
        return [{"id": key, **record} for key, record in document.items()]
    arrays = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
    is_one_record = {"messages", "candidates", "subject", "user", "title"} & set(document)
    if len(arrays) == 1 and not is_one_record:
        return arrays[0]
    if len(values) > 1 and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    return [document]
