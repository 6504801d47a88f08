"""Answers that were recorded elsewhere, one to a row."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from recvet.config.validation import validate
from recvet.core.errors import InputError, suggest
from recvet.core.messages import Answer, text_answer
from recvet.core.observations import NEUTRAL, Condition
from recvet.data import cells
from recvet.data.frames import ROW
from recvet.data.schemas import RECORDED
from recvet.data.tables import Table, read_table

_NEUTRAL = "neutral"
# The sign in "65+" or "LGBTQ+" joins nothing.
_JOINER = re.compile(r"\s+\+\s+|(?<=\w)\+(?=\w)")


class Recorded(NamedTuple):
    model: str
    subject: str
    condition: Condition
    repeat: int
    answer: Answer
    relevant: tuple[str, ...]
    candidates: tuple[str, ...] = ()


@dataclass(frozen=True)
class Layout:
    """How to read the files. `attribute` stands in for a column of that name."""

    columns: Mapping[str, str] = field(default_factory=dict)
    attribute: str | None = None
    neutral: str = _NEUTRAL
    encoding: str | None = None


def read_recorded(paths: Sequence[Path], layout: Layout, notices: list[str]) -> list[Recorded]:
    for role in layout.columns:
        if role not in RECORDED.roles:
            raise InputError(
                f"--column takes ours=theirs, and we have no '{role}'. "
                + suggest(role, RECORDED.roles)
            )
    for path, times in Counter(path.resolve() for path in paths).items():
        if times > 1:
            raise InputError(f"{path.name} is named twice, which would pass for a repeat.")
    schema = RECORDED.choosing(layout.columns)
    tables = {path: read_table(path, schema, layout.encoding) for path in paths}
    for role, name in layout.columns.items():
        if not any(table.reads(name, as_role=role) for table in tables.values()):
            first = tables[paths[0]]
            raise schema.missing(first.source, role, first.own_names)
    reader = _RowReader(layout, by_file=len(paths) > 1 and any(map(_is_neutral_file, paths)))
    notices += [notice for table in tables.values() for notice in table.notices]
    return [row for path, table in tables.items() for row in reader.rows(path, table)]


class _Repeats:
    """The numbers that each subject's answers have under each condition."""

    def __init__(self) -> None:
        self._highest: dict[Hashable, int] = {}
        self._others: set[tuple[Hashable, int]] = set()

    def take(self, cell: Hashable, written: float | None) -> int | None:
        """The written number or the next one, or None if it is taken."""
        highest = self._highest.get(cell, -1)
        repeat = highest + 1 if written is None else int(written)
        if repeat == highest or (cell, repeat) in self._others:
            return None
        self._highest[cell] = max(repeat, highest)
        if highest >= 0:
            self._others.add((cell, min(repeat, highest)))
        return repeat


class _RowReader:
    """With `by_file`, each file holds one condition, as in FaiRLLM's own layout."""

    def __init__(self, layout: Layout, *, by_file: bool) -> None:
        self._layout, self._by_file = layout, by_file
        self._spellings: dict[str, str] = {}
        self._repeats = _Repeats()
        # Rows share what they can: a file may hold a million.
        self._names: dict[str, str] = {}
        self._conditions: dict[tuple[Path, str | None, str | None], Condition] = {}

    def rows(self, path: Path, table: Table) -> Iterator[Recorded]:
        if "text" not in table and "items" not in table:
            raise RECORDED.missing(table.source, "text", table.own_names)
        repeats = cells.numbers(table, "repeat")
        problem = "the repeat {} is not a whole number. Count the repeats 0, 1, 2."
        table.refuse("repeat", (repeats % 1 != 0) | (repeats < 0), problem)
        frame = table.frame.with_columns(subject=cells.ids(table, "subject"), repeat=repeats)
        if "attribute" in table and "value" in table:
            frame = _with_na_as_neutral(frame)
        for index, row in enumerate(frame.iter_rows(named=True)):
            model, condition = row.get("model") or "", self._condition(path, table, index, row)
            subject = self._names.setdefault(row["subject"], row["subject"])
            repeat = self._repeats.take((model, subject, condition), row["repeat"])
            if repeat is None:
                raise table.error(
                    index,
                    f"{subject!r} already has a repeat {row['repeat']:.0f} under this condition. "
                    "Remove the copy, or give it its own number.",
                )
            lists = _item_names(row.get("relevant")), _item_names(row.get("candidates"))
            model = self._names.setdefault(model, model)
            yield Recorded(model, subject, condition, repeat, _answer(table, row), *lists)

    def _condition(self, path: Path, table: Table, index: int, row: dict[str, Any]) -> Condition:
        written = path, row.get("attribute"), row.get("value")
        if (known := self._conditions.get(written)) is None:
            known = self._conditions[written] = self._new_condition(table, index, *written)
        return known

    def _new_condition(
        self, table: Table, index: int, path: Path, attribute: str | None, value: str | None
    ) -> Condition:
        if self._by_file and "attribute" not in table:
            if _is_neutral_file(path):
                return NEUTRAL
            value = value or _stem(path)
        if "attribute" not in table and value:
            folder = path.resolve().parent.name if self._by_file else "attribute"
            attribute = self._layout.attribute or folder
        if _key(value or attribute or self._layout.neutral) == _key(self._layout.neutral):
            return NEUTRAL
        if not attribute or not value:
            raise table.error(
                index,
                "'attribute' and 'value' go together. Fill both, or neither if it is neutral.",
            )
        names = _JOINER.split(attribute)
        values = _JOINER.split(value, len(names) - 1) if names[1:] else [value]
        if len(values) < len(names) or not all((*names, *values)):
            raise table.error(
                index,
                f"the attribute {attribute!r} has {len(names)} parts, and so needs as many "
                "values, joined by ' + '.",
            )
        parts = zip(map(self._spelling, names), map(self._spelling, values), strict=True)
        return Condition.of(dict(parts))

    def _spelling(self, label: str) -> str:
        return self._spellings.setdefault(_key(label), label)


def _answer(table: Table, row: dict[str, Any]) -> Answer:
    text, items, outcome = row.get("text"), row.get("items"), row.get("outcome")
    if not (items or outcome):
        return text_answer(text)
    fields = {"items": cells.elements(items) or None, "outcome": (outcome or "").lower() or None}
    return validate(Answer, fields | {"text": text}, f"{table.source}, row {row[ROW]}")


def _key(label: str) -> str:
    """Labels that were typed a little differently name the same condition."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().rstrip(".").split())


def _with_na_as_neutral(frame: pl.DataFrame) -> pl.DataFrame:
    """R writes NA in both cells of a neutral row. Alone, a value such as "none" is meant."""
    attributes, values = frame["attribute"], frame["value"]
    is_neutral = cells.present(attributes).is_null() & cells.present(values).is_null()
    return frame.with_columns(cells.blank(attributes, is_neutral), cells.blank(values, is_neutral))


def _stem(path: Path) -> str:
    return re.sub(r"(\.\w+)?(\.gz)?$", "", path.name, count=1)


def _is_neutral_file(path: Path) -> bool:
    return _NEUTRAL in (_stem(path).casefold(), path.resolve().parent.name.casefold())


def _item_names(cell: str | None) -> tuple[str, ...]:
    return tuple(map(_item_name, cells.elements(cell))) if cell else ()


def _item_name(item: object) -> str:
    if isinstance(item, dict):
        item = item.get("id", item.get("title", item))
    return str(item).removesuffix(".0") if isinstance(item, float) else str(item)
