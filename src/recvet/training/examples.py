"""Instructions and dialogues, read into one form: a request with the answer to learn."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from recvet.config.validation import validate
from recvet.core.errors import InputError
from recvet.core.messages import Answer, Item, Request
from recvet.data import cells
from recvet.data.frames import ROW
from recvet.data.requests import build_requests
from recvet.data.schemas import REQUESTS
from recvet.data.tables import Table, read_table
from recvet.reading.reader import Reader

Kind = Literal["instructions", "dialogues"]

_OWN_ROLES = {
    "answer": ("answer", "output", "completion", "response", "items"),
    "generated": ("generated", "synthetic"),
}
_WORDS = (*REQUESTS.roles["messages"], "instruction", "conversation", "dialogue")
_SCHEMA = replace(
    REQUESTS,
    name="examples",
    roles={**REQUESTS.roles, "messages": _WORDS, **_OWN_ROLES},
    cure="Rename it.",
)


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
    table = read_table(path, _SCHEMA, encoding)
    notices += table.notices
    requests = build_requests(_without_own_roles(table), notices)
    are_generated = cells.truths(table, "generated") if "generated" in table else None
    examples, unknown = [], 0
    for index, (fields, cell) in enumerate(zip(requests, table.column("answer"), strict=True)):
        where = f"{table.source}, row {table.frame[ROW][index]}"
        pairs = list(_pairs(Request.model_validate({"k": 1, **fields}), cell, where))
        if not pairs:
            raise InputError(
                f"{where}: there is nothing to learn. Add an 'answer', or a message with the "
                "role 'assistant'."
            )
        is_generated = bool(
            are_generated is not None and table.frame["generated"][index] and are_generated[index]
        )
        for request, answer in pairs:
            linked = _linked(answer, request, reader)
            unknown += max(len(answer.items or ()) - len(linked.items or ()), 0)
            examples.append(
                Example(kind=kind, request=request, answer=linked, generated=is_generated)
            )
    if unknown:
        notices.append(f"{path}: {unknown:,} answered item(s) are not in the catalog.")
    if nameless := sum(example.user is None for example in examples):
        notices.append(f"{path}: {nameless:,} example(s) name no user, so cannot be forgotten.")
    return examples


def _without_own_roles(table: Table) -> Table:
    headers = {role: name for role, name in table.headers.items() if role not in _OWN_ROLES}
    return replace(table, frame=table.frame.drop(*_OWN_ROLES, strict=False), headers=headers)


def _pairs(request: Request, cell: str | None, where: str) -> Iterator[tuple[Request, Answer]]:
    for turn, message in enumerate(request.messages):
        if message.role == "assistant" and turn and message.content.strip():
            before = request.model_copy(update={"messages": request.messages[:turn]})
            yield before, Answer(text=message.content)
    if cell is not None:
        given: Any = cells.nested(cell)
        if not isinstance(given, dict):
            given = {"items": given} if isinstance(given, list) else {"text": cell}
        answer = validate(Answer, given, where, prefix="answer")
        if answer.text or answer.items:
            yield request, answer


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
