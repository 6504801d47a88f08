"""Reading the output and error files of a batch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from recvet.core.errors import InputError
from recvet.core.files import decode, read_bytes, without_code_fence
from recvet.data.documents import Record, read_records
from recvet.targets.http import Reply

_NOT_ASCII = bytes(range(0x80, 0x100))
_CURE = "Give the output or error file of the finished batch."


class _Response(BaseModel):
    status_code: int | None = None
    body: Any = None


class _Fields(BaseModel):
    custom_id: str
    response: _Response | None = None
    error: Any = None


@dataclass(frozen=True)
class Line:
    place: str
    key: str
    reply: Reply


@dataclass(frozen=True)
class Output:
    path: Path
    lines: list[Line]
    is_cut_off: bool


def read_output(path: Path) -> Output:
    # Half a character at the end would make all of the file look like another encoding.
    text = without_code_fence(decode(read_bytes(path).rstrip(_NOT_ASCII), str(path))[0])
    records, is_cut_off = _records(text, str(path))
    return Output(
        path, [_line(fields, f"{path}, row {row}") for row, fields in records], is_cut_off
    )


def _records(text: str, source: str) -> tuple[list[Record], bool]:
    try:
        return read_records(text, source), False
    except InputError:
        whole, _, last = text.rstrip().rpartition("\n")
        if not last.startswith("{"):
            raise
        return read_records(whole, source), True


def _line(record: dict[str, Any], place: str) -> Line:
    if "body" in record and "response" not in record:
        raise InputError(f"{place}: this is a request, so this is a batch's input file. {_CURE}")
    try:
        fields = _Fields.model_validate(record)
    except ValidationError as error:
        name = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{place}: '{name}' is missing or malformed. {_CURE}") from None
    if fields.model_fields_set.isdisjoint({"response", "error"}):
        raise InputError(f"{place}: there is neither 'response' nor 'error'. {_CURE}")
    return Line(place, fields.custom_id.strip(), _reply(fields))


def _reply(fields: _Fields) -> Reply:
    """What a live call would have got. An error of the batch itself has no status."""
    response = fields.response or _Response()
    body = {"error": fields.error} if fields.error else response.body
    text = body if isinstance(body, str) else json.dumps(body)
    return Reply.of(response.status_code or 200, {}, text)
