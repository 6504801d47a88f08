"""A team's real requests."""

from typing import Any

from recvet.config.validation import validate
from recvet.core.errors import InputError
from recvet.core.limits import TOO_DEEP, is_too_deep
from recvet.core.messages import Request
from recvet.data.cells import nested, without_point_zero
from recvet.data.frames import ROW
from recvet.data.schemas import plain
from recvet.data.tables import Table


def build_requests(table: Table, notices: list[str]) -> list[dict[str, Any]]:
    """Each row's fields, validated. For those that it leaves out, the audit's own apply."""
    free = Request.model_fields.keys() - table.headers.keys()
    spellings = {plain(name): name for name in table.extras if plain(name) in free}
    own = {name: field for field, name in spellings.items()}
    passed_on = [name for name in table.extras if name not in own]
    if not table.headers:
        raise InputError(
            f"{table.source} has no 'messages', 'user' or 'k' column. Write a request a line, or "
            "call the column with the users' words 'message'."
        )
    if passed_on:
        notices.append(f"{table.source}: {', '.join(passed_on)} went into each request's context.")
    frame = table.frame.rename(own)
    if "user" in table:
        frame = frame.with_columns(without_point_zero(frame["user"]))
    return [_request(row, passed_on, table.source) for row in frame.iter_rows(named=True)]


def _request(row: dict[str, Any], passed_on: list[str], source: str) -> dict[str, Any]:
    where = f"{source}, row {row.pop(ROW)}"
    fields = {name: nested(cell) for name, cell in row.items() if cell is not None}
    if is_too_deep(fields):
        raise InputError(f"{where}: this request {TOO_DEEP}.")
    if "messages" in fields:
        fields["messages"] = _messages(fields["messages"])
    if isinstance(user := fields.get("user"), str):
        fields["user"] = {"id": user}
    extra = {name: fields.pop(name) for name in passed_on if name in fields}
    request = validate(Request, {"k": 1, **fields}, where)
    given = request.model_dump(include=fields.keys() - {"seed"})
    return {**given, "context": request.context | extra}


def _messages(given: object) -> list[object]:
    """A list of messages, or one alone. Bare words are the user's."""
    messages: list[object] = []
    for message in given if isinstance(given, list) else [given]:
        if isinstance(message, str):
            message = {"role": "user", "content": message}
        elif isinstance(message, dict) and isinstance(role := message.get("role"), str):
            message = {**message, "role": role.strip().lower()}
        messages.append(message)
    return messages
