"""JSON and JSON Lines into records."""

import json
import re
from collections.abc import Iterator
from typing import Any

from recvet.core.errors import InputError, clip
from recvet.core.limits import TOO_DEEP, is_too_deep, may_be_too_deep
from recvet.core.unicode import with_whole_characters

Record = tuple[int, dict[str, Any]]

_SPACE_AND_COMMENTS = r"(?:[\s\ufeff]++|(?://|#).*+)*+"
_GAP = re.compile(_SPACE_AND_COMMENTS)
_OPENING = re.compile(_SPACE_AND_COMMENTS + r"(\{|\[\s*[\[{\]])")
_LINES_OF_OBJECTS = re.compile(r"\{.+\n+\{")
_KEYS_OF_ONE_RECORD = {"id", "k", "user", "group", "messages", "candidates", "subject"}


def is_json(text: str) -> bool:
    return _OPENING.match(text) is not None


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
    text, position, line = with_whole_characters(text), 0, 1
    while (gap := _GAP.match(text, position)) and (start := gap.end()) < len(text):
        line += text.count("\n", position, start)
        try:
            document, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # An unfinished line of JSON Lines is noticed only on the next one.
            row = line if _LINES_OF_OBJECTS.match(text, start) else error.lineno
            raise InputError(
                f"{source}, row {row}: this is not valid JSON ({error.msg}). Mend or remove it."
            ) from None
        except RecursionError:
            raise InputError(f"{source}, row {line}: this JSON {TOO_DEEP}.") from None
        except ValueError:
            raise InputError(f"{source}, row {line}: a number has too many digits.") from None
        if may_be_too_deep(text, start, position) and is_too_deep(document):
            raise InputError(f"{source}, row {line}: this JSON {TOO_DEEP}.")
        yield line, document
        line += text.count("\n", start, position)


def _unwrap(document: object) -> list[Any]:
    """The records of one document: an array, an array under a key, or one of pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    return _from_columns(document) or _from_envelope(document) or [document]


def _from_columns(document: dict[str, Any]) -> list[Any] | None:
    names, rows, columns = document.get("columns"), document.get("data"), list(document.values())
    if _is_list_of(names, str) and _is_list_of(rows, list):
        return [dict(zip(document["columns"], row, strict=False)) for row in document["data"]]
    if _is_list_of(columns, dict) and all(key.isdigit() for cells in columns for key in cells):
        records: dict[str, dict[str, Any]] = {key: {} for key in columns[0]}
        for name, cells in document.items():
            for key in filter(records.__contains__, cells):
                records[key][name] = cells[key]
        return list(records.values())
    is_even = _is_list_of(columns, list) and len(set(map(len, columns))) == 1
    if is_even and not any(_is_list_of(cells, dict) for cells in columns):
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def _from_envelope(document: dict[str, Any]) -> list[Any] | None:
    """Records under a key, as an API returns them, or each under its id."""
    if _KEYS_OF_ONE_RECORD & document.keys():
        return None
    values = list(document.values())
    arrays = [value for value in values if _is_list_of(value, dict)]
    if len(arrays) == 1:
        return list(arrays[0])
    if isinstance(document.get("data"), dict):
        return _unwrap(document["data"])
    if _is_list_of(values, dict):
        return [{"id": key, **record} for key, record in document.items()]
    return None


def _is_list_of(value: object, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, kind) for v in value)
