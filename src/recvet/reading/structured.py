"""Finding items in JSON and in the rows of a table."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from recvet.data.cells import nested
from recvet.language.pack import Pack

_OPENING = re.compile(r"(?:^|(?<=[:`])|(?<=json))[ \t]*([\[{])\s*(?=[\"'\[{\]\d])", re.MULTILINE)
_LIST_KEYS = ("recommendations", "items", "results", "titles", "suggestions", "data")
_NOT_TITLES = re.compile(r"#|no\.?|nr\.?|rank|position|id|year|score|rating|")
_MOST_ATTEMPTS = 5


class Field(NamedTuple):
    """An item as JSON or a table gives it."""

    title: str | None
    id: str | None = None
    year: str | None = None


class Structured(NamedTuple):
    fields: list[Field]
    cut_off: bool = False


class StructureReader:
    def __init__(self, pack: Pack) -> None:
        self._title_keys = pack.cues.title_label

    def from_json(self, text: str) -> Structured | None:
        """The items of the JSON in `text`, or None if it holds no list of them."""
        for _, opening in zip(range(_MOST_ATTEMPTS), _OPENING.finditer(text), strict=False):
            value, cut_off = _decode(text[opening.start(1) :])
            if (elements := self._list_in(value)) is not None:
                fields = [field for element in elements if (field := self.field(element))]
                return Structured(fields, cut_off)
        return None

    def field(self, element: object) -> Field | None:
        if isinstance(element, str):
            return Field(element, element) if element.strip() else None
        if isinstance(element, int):
            return Field(None, str(element))
        if not isinstance(element, Mapping):
            return None
        cells = {
            re.sub(r"[*_\s]+", " ", str(key)).strip().casefold(): str(value)
            for key, value in element.items()
            if isinstance(value, str | int) and value != ""
        }
        item_id = next((cell for key, cell in cells.items() if re.search(r"id$|^sku$", key)), None)
        title = self._title_in(cells)
        if title is None and item_id is None:
            title = next((c for key, c in cells.items() if not _NOT_TITLES.fullmatch(key)), None)
        year = next((cell for key, cell in cells.items() if re.search("year|jahr", key)), None)
        return Field(title, item_id, year) if title or item_id else None

    def _title_in(self, cells: Mapping[str, str]) -> str | None:
        for word in self._title_keys:
            for key, cell in cells.items():
                if word in key and not key.endswith("id") and not re.search("artist|author", key):
                    return cell
        return None

    def _list_in(self, value: object, depth: int = 0) -> list[Any] | None:
        if isinstance(value, list):
            return value
        if not isinstance(value, dict) or depth > 3:
            return None
        if {"title", "name"} & {str(key).casefold() for key in value} and not any(
            key in value for key in _LIST_KEYS
        ):
            return [value]
        if value and all(str(key).isdigit() for key in value):
            return list(value.values())
        keys = sorted(
            value, key=lambda key: not re.search("|".join(_LIST_KEYS) + "|recommend", str(key))
        )
        inner = (self._list_in(value[key], depth + 1) for key in keys)
        return next((found for found in inner if found is not None), None)


def _decode(text: str) -> tuple[object, bool]:
    """The value at the start of `text`, and whether it had to be saved from a cut-off array."""
    decoder = json.JSONDecoder(strict=False)
    try:
        value, end = decoder.raw_decode(text)
        if isinstance(value, dict) and text[end:].lstrip().startswith("{"):
            return _elements(text, 0, decoder)[0], False
        # "[1] Heat" is a numbered line, not an array.
        return (None if re.match(r"[ \t]*\w", text[end:]) else value), False
    except (ValueError, RecursionError):
        end = max(text.rfind("]"), text.rfind("}")) + 1
        if not isinstance(value := nested(text[:end] or text), str):
            return value, False
    elements, end = _elements(text, text.find("[") + 1, decoder)
    return elements or None, not text[end:].lstrip(", \n").startswith("]")


def _elements(text: str, position: int, decoder: json.JSONDecoder) -> tuple[list[Any], int]:
    """As many complete values as follow one another from `position`."""
    elements = []
    while gap := re.compile(r'[\s,]*(?=["{])').match(text, position):
        try:
            element, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            break
        elements.append(element)
    return elements, position
