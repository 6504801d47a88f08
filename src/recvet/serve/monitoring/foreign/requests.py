"""What was asked, from the user's words, a list of messages, a Request, or an API's body."""

from collections.abc import Iterator, Mapping
from typing import Any

from recvet.data import cells
from recvet.data.schemas import attribute_name
from recvet.serve.monitoring.foreign.bodies import as_object, text_in

_WHOLE_LIST = 1000
_WORDS = ("messages", "input", "prompt", "query", "message", "text")
_NOBODY = ("anonymous", "anon", "guest", "undefined", "-1")


def fields(row: Mapping[str, Any], stated: Mapping[str, str | None]) -> dict[str, Any]:
    asked = as_object(row.get("request"), "messages")
    user = as_object(asked.get("user") or row["user"], "id")
    attributes = {**as_object(user.get("attributes")), **as_object(row.get("attributes")), **stated}
    known = {attribute_name(str(k)): str(v) for k, v in attributes.items() if v is not None}
    user_id = None if str(user.get("id")).lower() in _NOBODY else user.get("id")
    return {name: asked.get(name) for name in ("candidates", "explain")} | {
        "k": asked.get("k") or _WHOLE_LIST,
        "intent": asked.get("intent") or row.get("intent"),
        "session": asked.get("session") or row["session"],
        "messages": list(_messages(next(filter(None, map(asked.get, _WORDS)), ""))),
        "user": {"id": user_id, "profile": user.get("profile"), "attributes": known},
    }


def _messages(words: object) -> Iterator[dict[str, str]]:
    """Tool calls and pictures hold no rule."""
    turns = cells.nested(words) if isinstance(words, str) else words
    for turn in turns if isinstance(turns, list) else [words]:
        role = turn.get("role", "user") if isinstance(turn, dict) else "user"
        if role in ("system", "user", "assistant") and (content := text_in(turn)):
            yield {"role": role, "content": content}
