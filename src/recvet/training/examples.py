"""Instructions and dialogues, read into one form: a request with the answer to learn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import BaseModel

from recvet.config.validation import validate
from recvet.core.errors import InputError
from recvet.core.messages import Answer, Item, Request
from recvet.data import cells
from recvet.data.frames import ROW
from recvet.data.requests import build_requests
from recvet.data.schemas import REQUESTS, plain
from recvet.data.tables import Table, read_table
from recvet.reading.answers.reader import Reader
from recvet.training.turns import Turn, turns_of

Kind = Literal["instructions", "dialogues"]

# Alpaca's `text` holds the answer too, so its `instruction` goes first.
_WORDS = ("messages", "conversations", "conversation", "dialogue", "instruction")
_OWN_ROLES = {
    "messages": (*_WORDS, *REQUESTS.roles["messages"], "question", "frage"),
    "answer": ("answer", "output", "completion", "response", "antwort"),
    "generated": ("generated", "synthetic"),
    **{name: (name,) for name in ("items", "input", "system", "history")},
}
_SCHEMA = replace(
    REQUESTS, name="examples", roles={**REQUESTS.roles, **_OWN_ROLES}, cure="Rename it."
)
_CURE = "Add an 'answer', or a message with the role 'assistant'."
_DOUBTS = {
    "empty": f"row(s) have nothing to learn. {_CURE}",
    "unknown": "answered item(s) are not in the catalog.",
    "itemless": "answer(s) name no item of the catalog, so only their text can be learned, by a "
    "language model.",
    "nameless": "example(s) name no user, so cannot be forgotten, nor kept from held-out items.",
}


class Example(BaseModel):
    """The answer's items are all in the catalog, and have ids."""

    kind: Kind
    request: Request
    answer: Answer
    generated: bool = False

    @property
    def user(self) -> str | None:
        return self.request.user.id


def read_examples(
    path: Path, kind: Kind, reader: Reader, encoding: str | None, notices: list[str]
) -> list[Example]:
    """A row is a request with an `answer`, or with turns of the assistant that serve as such."""
    table = _with_synonyms(read_table(path, _SCHEMA, encoding))
    notices += table.notices
    requests = _requests(table, notices)
    are_generated = cells.truths(table, "generated") & table.column("generated").is_not_null()
    rows = pl.DataFrame([table.column(name) for name in (ROW, *_OWN_ROLES)]).iter_rows(named=True)
    examples, doubts = [], Counter[str]()
    for row, asked, is_generated in zip(rows, requests, are_generated, strict=True):
        where = f"{table.source}, row {row[ROW]}"
        if asked.intent == "avoid":
            raise InputError(f"{where}: what to avoid would be learned as a pick. Remove the row.")
        pairs = list(_pairs(asked, turns_of(row, where), _answer(row, where)))
        doubts["empty"] += not pairs
        for request, answer in pairs:
            linked = _linked(answer, request, reader)
            doubts["unknown"] += max(len(answer.items or ()) - len(linked.items or ()), 0)
            doubts["itemless"] += not (answer.items or linked.items)
            doubts["nameless"] += request.user.id is None
            examples.append(
                Example(kind=kind, request=request, answer=linked, generated=is_generated)
            )
    if not examples:
        raise table.error(0, f"there is nothing to learn. {_CURE}")
    notices += [f"{path}: {count:,} {_DOUBTS[name]}" for name, count in doubts.items() if count]
    return examples


def _with_synonyms(table: Table) -> Table:
    """One row may have a `message`, and the next `messages`."""
    frame, extras = table.frame, table.extras
    for role in table.headers:
        others = [c for name in _SCHEMA.roles[role] for c in extras if plain(c) == name]
        for column in dict.fromkeys(others):
            if (frame[role].is_null() & frame[column].is_not_null()).any():
                frame = frame.with_columns(pl.coalesce(role, column)).drop(column)
                extras = tuple(name for name in extras if name != column)
    return replace(table, frame=frame, extras=extras)


def _requests(table: Table, notices: list[str]) -> list[Request]:
    """Without their messages, and without what no network reads: it may be other people's."""
    unread = [name for name in table.extras if plain(name) not in Request.model_fields]
    unread += [name for name in ("group", "context") if name in table]
    if unread:
        notices.append(f"{table.source}: nothing is learned from {', '.join(unread)}.")
    frame = table.frame.drop(*_OWN_ROLES, *unread, strict=False)
    rest = replace(table, frame=frame, extras=tuple(c for c in table.extras if c not in unread))
    return [Request.model_validate({"k": 1, **fields}) for fields in build_requests(rest, notices)]


def _answer(row: dict[str, Any], where: str) -> Answer:
    given = cells.nested(row["answer"] or "{}")
    if not isinstance(given, dict):
        given = {"items": given} if isinstance(given, list) else {"text": row["answer"]}
    if row["items"]:
        items = cells.nested(row["items"])
        given = {**given, "items": items.split("|") if isinstance(items, str) else items}
    return validate(Answer, given, where, prefix="answer")


def _pairs(asked: Request, turns: Sequence[Turn], last: Answer) -> Iterator[tuple[Request, Answer]]:
    messages = [turn.message for turn in turns]
    for place, (message, is_taught) in enumerate(turns):
        if is_taught and place:
            request = asked.model_copy(update={"messages": messages[:place]})
            yield request, Answer(text=message.content)
    if last.text or last.items:
        yield asked.model_copy(update={"messages": messages}), last


def _linked(answer: Answer, request: Request, reader: Reader) -> Answer:
    slots = reader.read(answer, request.candidates).slots
    reasons = [item.explanation for item in answer.items or ()]
    if len(reasons) != len(slots):
        reasons = [None] * len(slots)
    items = {
        slot.id: Item(id=slot.id, explanation=reason)
        for slot, reason in zip(slots, reasons, strict=True)
        if slot.id is not None
    }
    return Answer(text=answer.text, items=list(items.values()))
