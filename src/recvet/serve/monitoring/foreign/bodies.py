"""The JSON bodies that teams log."""

from typing import Any

from recvet.data import cells

# The way to the text in the bodies of OpenAI's two interfaces, of Anthropic's and of Google's.
_WRAPPERS = ("choices", "candidates", "output", "message", "content", "parts", "text")


def as_object(cell: object, key: str | None = None) -> dict[str, Any]:
    """What is no object counts as the value of `key`, or as nothing."""
    value = cells.nested(cell) if isinstance(cell, str) else cell
    return value if isinstance(value, dict) else {key: cell} if key else {}


def text_in(body: object) -> str:
    if isinstance(body, list):
        return "\n".join(filter(None, map(text_in, body)))
    if isinstance(body, dict):
        return next(filter(None, (text_in(body.get(key)) for key in _WRAPPERS)), "")
    return body if isinstance(body, str) else ""
