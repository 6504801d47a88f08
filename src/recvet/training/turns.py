"""The turns of a dialogue, as OpenAI's, ShareGPT's and Alpaca's files write them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from recvet.config.validation import validate
from recvet.core.errors import InputError
from recvet.core.messages import Message
from recvet.data.cells import nested

_ROLES = {
    "developer": "system",
    "human": "user",
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "bot", "model", "ai"), "assistant"),
}
_OF_TOOLS = ("tool", "function", "function_call", "observation")


class Turn(NamedTuple):
    message: Message
    is_taught: bool


def turns_of(row: Mapping[str, Any], where: str) -> list[Turn]:
    """From the cells `system`, `history`, `messages` and `input`. Tool calls are left out."""
    given = nested(row["messages"] or "[]")
    latest: list[Any] = list(given) if isinstance(given, list) else [given]
    if row["input"]:
        instruction = [latest.pop()] if latest and isinstance(latest[-1], str) else []
        latest.append("\n".join([*instruction, row["input"]]))
    system = [{"role": "system", "content": row["system"]}] if row["system"] else []
    turns = (_turn(each, where) for each in (*system, *_earlier(row["history"], where), *latest))
    return [turn for turn in turns if turn]


def _earlier(cell: str | None, where: str) -> Iterator[object]:
    pairs = nested(cell or "[]")
    if not isinstance(pairs, list) or not all(isinstance(p, list) and len(p) == 2 for p in pairs):
        raise InputError(
            f"{where}: 'history' should hold earlier turns, as [[question, reply]]. Items go "
            'into the user, as {"id": "7", "history": [{"id": "1"}]}.'
        )
    for question, reply in pairs:
        yield from (question, {"role": "assistant", "content": reply})


def _turn(given: object, where: str) -> Turn | None:
    fields = given if isinstance(given, dict) else {"role": "user", "content": given}
    role = str(fields.get("role") or fields.get("from")).strip().lower()
    content = fields.get("content") if fields.get("value") is None else fields["value"]
    calls_a_tool = fields.get("tool_calls") or fields.get("function_call")
    if role in _OF_TOOLS or (calls_a_tool and not content):
        return None
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        content = "\n".join(str(part) for part in parts if part)
    said = {"role": _ROLES.get(role, role), "content": content}
    message = validate(Message, said, where, prefix="messages")
    # OpenAI's weight of 0 marks a reply as one not to learn.
    is_wanted = fields.get("weight") != 0 and bool(message.content.strip())
    return Turn(message, message.role == "assistant" and is_wanted)
