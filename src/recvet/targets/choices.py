"""Binding a chat model to the candidates, by a JSON schema."""

import re
from typing import Any

from recvet.core.messages import Request
from recvet.data.catalog import labelled
from recvet.targets.completions import ServerError

_OF_THE_FORMAT = re.compile(r"response_format|schema|grammar|structured|guided", re.IGNORECASE)


def choice_format(request: Request) -> dict[str, Any]:
    """No schema can forbid a repeat, and a server may ignore it, so the answer is still read."""
    labels = (labelled(item.title or item.id or "", item.year) for item in request.candidates)
    titles = list(dict.fromkeys(labels))
    entry: dict[str, Any] = {"type": "string", "enum": titles}
    if request.explain:
        entry = _object(title=entry, reason={"type": "string"})
    size = min(request.k, len(titles))
    items = {"type": "array", "items": entry, "minItems": size, "maxItems": size}
    schema = {"name": "recommendations", "strict": True, "schema": _object(recommendations=items)}
    return {"type": "json_schema", "json_schema": schema}


def refuses_the_format(error: ServerError, body: dict[str, Any]) -> bool:
    is_named = _OF_THE_FORMAT.search(f"{error.param} {error.message}") is not None
    return "response_format" in body and error.status in (400, 422, 500, 501) and is_named


def _object(**properties: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
