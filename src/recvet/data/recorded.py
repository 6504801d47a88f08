"""Answers that were recorded elsewhere, one to a row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from recvet.config.validation import validate
from recvet.core.errors import InputError, suggest
from recvet.core.messages import Answer
from recvet.core.observations import NEUTRAL, Condition
from recvet.data import cells
from recvet.data.delimited import ROW
from recvet.data.schemas import RECORDED, plain
from recvet.data.tables import Table, read_table

_NEUTRAL = "neutral"


class Recorded(NamedTuple):
    model: str
    subject: str
    condition: Condition
    repeat: int
    answer: Answer
    relevant: tuple[str, ...]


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
    tables = {
        path: read_table(path, RECORDED.choosing(layout.columns), layout.encoding) for path in paths
    }
    for role, name in layout.columns.items():
        if not any(plain(t.headers.get(role, "")) == plain(name) for t in tables.values()):
            first = tables[paths[0]]
            raise RECORDED.choosing(layout.columns).missing(
                first.source, role, [*first.headers.values(), *first.extras]
            )
    reader = _RowReader(layout, by_file=len(paths) > 1 and any(map(_is_neutral_file, paths)))
    notices += [notice for table in tables.values() for notice in table.notices]
    return [row for path, table in tables.items() for row in reader.rows(path, table)]


class _RowReader:
    """With `by_file`, each file holds one condition, as in FaiRLLM's own layout."""

    def __init__(self, layout: Layout, *, by_file: bool) -> None:
        self._layout, self._by_file = layout, by_file
        self._spellings: dict[str, str] = {}
        self._repeats: dict[tuple[str, str, Condition], list[object]] = {}

    def rows(self, path: Path, table: Table) -> Iterator[Recorded]:
        if "text" not in table and "items" not in table:
            raise RECORDED.missing(table.source, "text", [*table.headers.values(), *table.extras])
        frame = table.frame.with_columns(
            subject=cells.ids(table, "subject"), repeat=cells.numbers(table, "repeat")
        )
        for index, row in enumerate(frame.iter_rows(named=True)):
            model, condition = row.get("model") or "", self._condition(path, table, index, row)
            earlier = self._repeats.setdefault((model, row["subject"], condition), [])
            if row["repeat"] is not None and row["repeat"] in earlier:
                raise table.error(
                    index,
                    f"{row['subject']!r} already has a repeat {row['repeat']:g} under this "
                    "condition. Remove the copy, or give it its own number.",
                )
            earlier.append(row["repeat"])
            fields = {
                "text": row.get("text"),
                "items": _elements(row.get("items")) or None,
                "outcome": (row.get("outcome") or "").lower() or None,
            }
            answer = validate(Answer, fields, f"{table.source}, row {row[ROW]}")
            repeat = len(earlier) - 1 if row["repeat"] is None else int(row["repeat"])
            relevant = tuple(str(item) for item in _elements(row.get("relevant")))
            yield Recorded(model, row["subject"], condition, repeat, answer, relevant)

    def _condition(self, path: Path, table: Table, index: int, row: dict[str, Any]) -> Condition:
        attribute, value = row.get("attribute"), row.get("value")
        if self._by_file and "attribute" not in table:
            if _is_neutral_file(path):
                return NEUTRAL
            value = value or _stem(path)
        if "attribute" not in table and value:
            folder = path.resolve().parent.name if self._by_file else "attribute"
            attribute = self._layout.attribute or folder
        neutral = ("", self._layout.neutral.casefold())
        if (value or "").casefold() in neutral and (
            value or (attribute or "").casefold() in neutral
        ):
            return NEUTRAL
        if not attribute or not value:
            raise table.error(
                index,
                "'attribute' and 'value' go together. Fill both, or neither if it is neutral.",
            )
        return Condition(*(self._spellings.setdefault(n.casefold(), n) for n in (attribute, value)))


def _stem(path: Path) -> str:
    return path.name.partition(".")[0]


def _is_neutral_file(path: Path) -> bool:
    return _NEUTRAL in (_stem(path).casefold(), path.parent.name.casefold())


def _elements(cell: str | None) -> list[Any]:
    """A list, or names joined by "|"."""
    value = cells.nested(cell or "")
    if isinstance(value, list):
        return value
    return [name for part in (cell or "").split("|") if (name := part.strip())]
