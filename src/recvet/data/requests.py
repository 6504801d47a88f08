"""A team's real requests."""

from typing import Any

from recvet.config.validation import validate
from recvet.core.errors import InputError
from recvet.core.messages import Request
from recvet.data.cells import nested
from recvet.data.delimited import ROW
from recvet.data.schemas import plain
from recvet.data.tables import Table


def build_requests(table: Table, notices: list[str]) -> list[dict[str, Any]]:
    """Each row's fields, validated. For those that it leaves out, the audit's own apply."""
    own = {name: plain(name) for name in table.extras if plain(name) in Request.model_fields}
    passed_on = [name for name in table.extras if name not in own]
    if not table.headers:
        raise InputError(
            f"{table.source} has no 'messages', 'user' or 'k' column. Write a request a line, or "
            "call the column with the users' words 'message'."
        )
    if passed_on:
        notices.append(f"{table.source}: {', '.join(passed_on)} went into each request's context.")
    requests = []
    for row in table.frame.rename(own).iter_rows(named=True):
        where = f"{table.source}, row {row.pop(ROW)}"
        fields = {name: nested(cell) for name, cell in row.items() if cell is not None}
        if isinstance(words := fields.get("messages"), str):
            fields["messages"] = [{"role": "user", "content": words}]
        if isinstance(user := fields.get("user"), str):
            fields["user"] = {"id": user}
        extra = {name: fields.pop(name) for name in passed_on if name in fields}
        request = validate(Request, {"k": 1, **fields}, where)
        given = request.model_dump(include=fields.keys() - {"seed"})
        requests.append({**given, "context": request.context | extra})
    return requests
