"""Anyone's log: a table with one answered request a row."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import polars as pl

from recvet.config.schema import DataConfig
from recvet.config.validation import validate
from recvet.core.errors import InputError, suggest
from recvet.core.messages import Answer, Request
from recvet.data import cells
from recvet.data.frames import ROW
from recvet.data.schemas import INTERACTIONS, RECORDED, USER_NAMES, Schema, attribute_name
from recvet.data.tables import Table, read_named
from recvet.data.times import timestamps
from recvet.traffic.records import Event, Exchange, Feedback

_SCHEMA = Schema(
    "log",
    {
        **{role: INTERACTIONS.roles[role] for role in ("timestamp", "time_of_day")},
        "user": USER_NAMES,
        "session": ("session", "sessionid", "conversationid"),
        "request": ("request", "messages", "message", "query", "prompt", "input"),
        "text": (*RECORDED.roles["text"], "reply"),
        "items": (*RECORDED.roles["items"], "itemids", "titles"),
        "explanation": ("explanation", "reason"),
        "feedback": ("feedback", "rating", "clicked"),
        "arm": ("arm", "variant", "model"),
        **{role: (role,) for role in ("outcome", "attributes")},
    },
    required=("timestamp",),
    verbatim=("text",),
    cure=RECORDED.cure,
)
_WHOLE_LIST = 1000
_YEAR_9999 = 253e9
_EVENTS: dict[str, Event | None] = {
    **{event: event for event in get_args(Event)},
    **dict.fromkeys(["true", "yes", "up", "thumbs_up", "positive"], "like"),
    **dict.fromkeys(["down", "thumbs_down", "negative", "-1"], "dislike"),
    **dict.fromkeys(["false", "no", "0", ""]),
}
_Row = Mapping[str, Any]


def read_foreign(
    path: Path,
    columns: Mapping[str, str],
    groups: Sequence[str],
    data: DataConfig,
    notices: list[str],
) -> Iterator[Exchange]:
    """Of the further columns, those in `groups` become the user's attributes."""
    table = read_named(path, _SCHEMA, columns, data.encoding)
    if "text" not in table and "items" not in table:
        raise _SCHEMA.missing(table.source, "text", table.own_names)
    notices += table.notices
    times = timestamps(table, data.date_format)
    is_timeless = ~times.is_between(0, _YEAR_9999).fill_null(False)
    table.refuse(
        "timestamp", is_timeless, "the timestamp {} is no time. Correct it, or remove the row."
    )
    further = table.attributes()
    stated = {name: cells.present(further[name]) for name in groups if name in further}
    frame = table.frame.with_columns(
        user=cells.without_point_zero(cells.present(table.column("user"))),
        session=cells.present(table.column("session")),
        feedback=_with_ones_as_likes(table),
    )
    for index, row in enumerate(frame.iter_rows(named=True)):
        where, own = f"{table.source}, row {row[ROW]}", {n: c[index] for n, c in stated.items()}
        yield Exchange(
            id=f"row {row[ROW]}",
            time=times[index],
            request=validate(Request, _request(row, own), where, prefix="request"),
            answer=validate(Answer, _answer(row), where),
            arm=row.get("arm"),
            feedback=_feedback(row["feedback"] or "", where),
        )


def _request(row: _Row, stated: Mapping[str, str | None]) -> dict[str, Any]:
    """From the user's words, a list of messages, a Request, or the body of a chat completion."""
    asked = cells.nested(row.get("request") or "")
    if not isinstance(asked, dict):
        is_dialogue = isinstance(asked, list) and all(isinstance(each, dict) for each in asked)
        asked = {
            "messages": asked if is_dialogue else [{"role": "user", "content": row.get("request")}]
        }
    user = _object(asked.get("user") or row["user"], "id")
    attributes = {
        **_object(user.get("attributes")),
        **_object(row.get("attributes")),
        **stated,
    }
    return {name: asked.get(name) for name in ("candidates", "intent", "explain")} | {
        "k": asked.get("k") or _WHOLE_LIST,
        "session": asked.get("session") or row["session"],
        "messages": list(_messages(asked.get("messages") or [])),
        "user": {
            "id": user.get("id"),
            "profile": user.get("profile"),
            "attributes": {
                attribute_name(str(name)): str(value)
                for name, value in attributes.items()
                if value is not None
            },
        },
    }


def _messages(messages: object) -> Iterator[dict[str, str]]:
    """Tool calls and pictures hold no rule."""
    for message in map(_object, messages if isinstance(messages, list) else ()):
        role, content = message.get("role"), message.get("content")
        if isinstance(content, list):
            content = "\n".join(str(_object(part).get("text") or "") for part in content)
        if content and role in ("system", "user", "assistant"):
            yield {"role": role, "content": content}


def _answer(row: _Row) -> dict[str, Any]:
    """From a text, a list of items, an Answer, or a chat completion."""
    text = row.get("text")
    fields: dict[str, Any] = {"text": text}
    whole = _object(text)
    if isinstance(choices := whole.get("choices"), list) and choices:
        fields = {"text": _object(_object(choices[0]).get("message")).get("content")}
    elif whole and whole.keys() <= Answer.model_fields.keys():
        fields = {
            name: whole[name]
            for name in ("text", "items", "outcome", "fallback")
            if whole.get(name)
        }
    if items := cells.elements(row.get("items")):
        fields["items"] = items
    if outcome := row.get("outcome"):
        fields["outcome"] = outcome.lower()
    if (reason := row.get("explanation")) and isinstance(listed := fields.get("items"), list):
        named = (each if isinstance(each, dict) else {"id": each, "title": each} for each in listed)
        fields["items"] = [{"explanation": reason} | each for each in named]
    return fields


def _object(cell: object, key: str | None = None) -> dict[str, Any]:
    """What is no object counts as the value of `key`, or as nothing."""
    value = cells.nested(cell) if isinstance(cell, str) else cell
    return value if isinstance(value, dict) else {key: cell} if key else {}


def _with_ones_as_likes(table: Table) -> pl.Series:
    """Beside 0 or -1, a 1 is a click. Beside higher numbers it is one star."""
    written = cells.without_point_zero(cells.present(table.column("feedback"))).str.to_lowercase()
    return written if (cells.as_numbers(written) > 1).any() else written.replace("1", "like")


def _feedback(cell: str, where: str) -> list[Feedback]:
    if cell in _EVENTS:
        return [Feedback(event=_EVENTS[cell])] if _EVENTS[cell] else []
    if isinstance(given := cells.nested(cell), dict | list):
        entries = given if isinstance(given, list) else [given]
        return [validate(Feedback, each, where, prefix="feedback") for each in entries]
    try:
        return [Feedback(rating=float(cell.replace(",", ".")))]
    except ValueError:
        raise InputError(
            f"{where}: the feedback {cell[:60]!r} is no rating from 1 to 5, and no event. "
            + suggest(cell, filter(None, _EVENTS))
        ) from None
