"""Every error leaves in OpenAI's shape, so that one client reads them all."""

from collections.abc import Mapping, Sequence
from typing import Any

from fastapi.responses import JSONResponse
from pydantic import BaseModel

from recvet.core.errors import RecvetError, clip

_LONGEST_NAME = 60
_PLAINER = {
    "missing": "is missing",
    "extra_forbidden": "is no known field",
    "model_attributes_type": "should be a JSON object",
    "model_type": "should be a JSON object",
}


class Problem(BaseModel):
    """`param` names the field at fault, as in `user.history.0.rating`."""

    message: str
    type: str
    param: str | None
    code: str


class ErrorReply(BaseModel):
    error: Problem


class HttpError(RecvetError):
    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        field: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.field, self.headers = status, code, field, headers

    def response(self) -> JSONResponse:
        kind = "invalid_request_error" if self.status < 500 else "server_error"
        problem = Problem(message=str(self), type=kind, param=self.field, code=self.code)
        return JSONResponse(ErrorReply(error=problem).model_dump(), self.status, self.headers)


class FieldError(HttpError):
    """`fault` goes on from the field's name, and never repeats its value."""

    def __init__(self, field: str, fault: str, code: str = "invalid_field") -> None:
        subject = f"'{field}'" if field else "The body"
        super().__init__(422, code, f"{subject} {fault}.", field=field or None)


def first_fault(faults: Sequence[Mapping[str, Any]], body: object) -> FieldError:
    """Of pydantic's. A mistyped field also shows up as a missing one."""
    fault = min(faults, key=lambda each: (each["type"] != "extra_forbidden", -len(each["loc"])))
    place, *steps = fault["loc"]
    if place == "body":
        steps = _as_sent(steps, body, fault["type"] == "missing")
    words = str(fault["msg"]).removeprefix("Value error, ").replace("Input should", "it should")
    field = ".".join(clip(str(step), _LONGEST_NAME) for step in steps)
    return FieldError(field, _PLAINER.get(fault["type"], f"is wrong: {clip(words, 200)}"))


def _as_sent(steps: list[Any], body: Any, is_missing: bool) -> list[Any]:
    """Without the names that pydantic gives to the branches of a union."""
    kept = []
    for depth, step in enumerate(steps, 1):
        is_index = isinstance(body, list) and isinstance(step, int)
        if is_index or (isinstance(body, dict) and step in body):
            body = body[step]
            kept.append(step)
        elif is_missing and depth == len(steps):
            kept.append(step)
    return kept
