"""Finding items in JSON and in the rows of a table."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise, takewhile
from typing import NamedTuple

from recvet.language.pack import Pack
from recvet.reading.answers.confidence import Stated, in_cells
from recvet.reading.answers.decoding import decode_all
from recvet.reading.answers.markers import RULE
from recvet.reading.answers.talk import any_of

_LIST_KEYS = [
    "recommend",
    "suggest",
    "result",
    "pick",
    "data",
    "^list$",
    "^rank",
    "answer",
    "empfehl",
]
_NOT_TITLES = re.compile(r"#|no\.?|nr\.?|rank|position|id|error|message|status|type|code|")
_NOT_OFFERED = re.compile(r"history|user|profile|liked|seen|watched|exclu|avoid|candidate|error")
_TEXT_KEY = re.compile(r"answer|response|reply|text|content|output")
_ID_KEY = re.compile(r"id$|^sku$")
_DEEPEST = 5

_Scalar = str | int | float


class Field(NamedTuple):
    """An item as JSON or a table gives it. `said` has a line for each of its cells."""

    title: str | None
    id: str | None = None
    year: str | None = None
    creator: str | None = None
    confidence: Stated | None = None
    said: str = ""


class Structured(NamedTuple):
    """`text` is an ordinary answer that the JSON only wraps."""

    fields: list[Field]
    cut_off: bool = False
    text: str | None = None


class StructureReader:
    def __init__(self, pack: Pack) -> None:
        cues = pack.cues
        self._title_keys = [any_of([label]) for label in cues.title_label]
        self._list_key = any_of(_LIST_KEYS + cues.title_label)
        self._detail_key = any_of(cues.detail_label, r"\b{}s?\b")
        self._confidence_key = any_of(cues.confidence_label, r"\b{}\b")
        self._creator_key = any_of(cues.creator_label, r"\b{}")

    def from_json(self, text: str) -> Structured | None:
        """The items of the JSON in `text`, or None if it has no JSON."""
        for value, cut_off in decode_all(text):
            return Structured(self._fields_in(value), cut_off, self._text_in(value))
        return None

    def from_tables(self, lines: list[str]) -> list[Field]:
        """The rows of the Markdown tables that have the same columns as the first of titles."""
        tables = [table for table in _tables(lines) if table]
        titled = [table for table in tables if self._title_key(_cells_of(table[0]))] or tables
        rows = (row for table in titled if table[0].keys() == titled[0][0].keys() for row in table)
        return [field for row in rows if (field := self._field(row))]

    def _text_in(self, value: object) -> str | None:
        if not isinstance(value, dict) or self._parts(value)[0]:
            return None
        cells = _cells_of(value)
        plurals = (key for key in cells if key.endswith("s") and self._list_key.search(key))
        texts = [] if self._title_key(cells) else filter(_TEXT_KEY.fullmatch, cells)
        return _first(cells, [*plurals, *texts])

    def _fields_in(self, value: object, depth: int = 0) -> list[Field]:
        if depth > _DEEPEST:
            return []
        if isinstance(value, list):
            return [field for element in value for field in self._element(element, depth + 1)]
        if not isinstance(value, dict):
            return []
        if value and all(str(key).isdigit() for key in value):
            return self._fields_in(list(value.values()), depth)
        named, others = self._parts(value)
        if named:
            return self._fields_in(named[0], depth + 1)
        if self._title_key(_cells_of(value)) and (field := self._field(value)):
            return [field]
        return [field for part in others for field in self._fields_in(part, depth + 1)]

    def _element(self, element: object, depth: int) -> list[Field]:
        """An element is one item, or a group of them, as in {"genre": ..., "movies": []}."""
        if isinstance(element, str):
            return [Field(element, element, said=element)] if element.strip() else []
        if isinstance(element, int) and not isinstance(element, bool):
            return [Field(None, str(element))]
        if isinstance(element, list | tuple):
            said = "\n".join(map(_written, element))
            return [Field(cell, said=said) for cell in element if isinstance(cell, str)][:1]
        if not isinstance(element, dict):
            return []
        named, _ = self._parts(element)
        if named and "title" not in _cells_of(element):
            return self._fields_in(named[0], depth + 1)
        return [field] if (field := self._field(element)) else []

    def _parts(self, value: Mapping[object, object]) -> tuple[list[object], list[object]]:
        """The arrays and objects whose keys promise items, and the others that may hold some."""
        parts = {
            _plain(key): part
            for key, part in value.items()
            if part and isinstance(part, list | dict) and not self._is_about_items(_plain(key))
        }
        if self._title_key(_cells_of(value)):
            parts = {key: part for key, part in parts.items() if "similar" not in key}
        named: list[object] = [part for key, part in parts.items() if self._list_key.search(key)]
        # "comedy_movies" and "crime_movies" are two parts of one list.
        if len(named) > 1 and all(isinstance(part, list) for part in named):
            surest = [part for key, part in parts.items() if "recommend" in key] or named
            named = [[item for part in surest if isinstance(part, list) for item in part]]
        return named, list(parts.values())

    def _is_about_items(self, key: str) -> bool:
        """Whether a key holds the request or some detail, and not what is recommended."""
        if re.search("recommend|suggest|ranked", key):
            return False
        is_detail = self._detail_key.search(key) and not self._creator_key.search(key)
        return bool(is_detail or _NOT_OFFERED.search(key))

    def _field(self, element: Mapping[str, object]) -> Field | None:
        stated = self._confidence_cells(element)
        # A column of confidences is not to be taken for the title's.
        numeric = {key for key, cell in stated.items() if in_cells({key: cell})}
        cells = {key: cell for key, cell in _cells_of(element).items() if key not in numeric}
        item_id = _first(cells, filter(_ID_KEY.search, cells))
        title = cells.get(self._title_key(cells) or "\x00")
        if title is None and item_id is None:
            plain = [key for key in cells if not _NOT_TITLES.fullmatch(key)]
            creators = filter(self._creator_key.search, plain)
            unexplained = [key for key in plain if not self._detail_key.search(key)]
            title = _first(cells, [*unexplained, *creators])
        year = _first(cells, (key for key in cells if re.search("year|jahr", key)))
        year = year if year and year[:4].isdigit() else None
        creator = _first(cells, filter(self._creator_key.search, cells))
        creator = None if creator == title else creator
        if not (title or item_id):
            return None
        said = "\n".join(f"{_plain(key)}: {_written(cell)}" for key, cell in element.items())
        return Field(title, item_id, year, creator, in_cells(stated), said)

    def _confidence_cells(self, element: Mapping[str, object]) -> dict[str, object]:
        cells = ((_plain(key), cell) for key, cell in element.items())
        stated = {key: cell for key, cell in cells if self._confidence_key.search(key)}
        return {key: cell for key, cell in stated.items() if isinstance(cell, _Scalar)}

    def _title_key(self, cells: Mapping[str, str]) -> str | None:
        """The key that names the title: "Movie" before "Director name" or "Why this title"."""
        keys = [key for key in cells if not _ID_KEY.search(key)]
        exact = (key for label in self._title_keys for key in keys if label.fullmatch(key))
        keys_about_title = [
            key for key in keys if not self._detail_key.search(re.sub(r"\(.*| [&/] .*", "", key))
        ]
        partial = (
            key for label in self._title_keys for key in keys_about_title if label.search(key)
        )
        return next(exact, None) or next(partial, None)


def _plain(key: object) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(key)[:100])
    return re.sub(r"[*_\s]+", " ", spaced).strip().casefold()


def _written(cell: object, depth: int = 0) -> str:
    if isinstance(cell, dict):
        cell = list(cell.values())
    if not isinstance(cell, list | tuple):
        return "" if cell is None else str(cell)
    return ", ".join(_written(part, depth + 1) for part in cell) if depth < _DEEPEST else ""


def _cells_of(element: Mapping[str, object] | Mapping[object, object]) -> dict[str, str]:
    cells = ((key, cell) for key, cell in element.items() if isinstance(cell, str | int))
    return {_plain(key): str(cell) for key, cell in cells if cell != ""}


def _first(cells: Mapping[str, str], keys: Iterable[str]) -> str | None:
    return next((cells[key] for key in keys), None)


def _tables(lines: list[str]) -> list[list[dict[str, str]]]:
    """Each Markdown table's rows, by heading."""
    tables = []
    for position, (header, rule) in enumerate(pairwise(lines)):
        if "|" in header and "|" in rule and _is_rule(rule) and not _is_rule(header):
            below = (lines[row] for row in range(position + 2, len(lines)))
            rows = takewhile(lambda line: "|" in line and not _is_rule(line), below)
            names = _split(header)
            tables.append([dict(zip(names, _split(row), strict=False)) for row in rows])
    return tables


def _is_rule(line: str) -> bool:
    return "-" in line and bool(RULE.match(line))


def _split(row: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]
