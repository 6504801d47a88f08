"""Writing the files that are uploaded."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from recvet.core.errors import InputError
from recvet.core.files import write_text

_MOST_REQUESTS = 50_000
_MOST_BYTES = 200_000_000


def write_inputs(folder: Path, bodies: Mapping[str, dict[str, Any]]) -> list[Path]:
    """The last export's files go first, so that none is uploaded and paid for again."""
    try:
        folder.mkdir(exist_ok=True)
        for stale in folder.glob("input-[0-9][0-9][0-9].jsonl"):
            stale.unlink()
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None
    paths = []
    for number, lines in enumerate(_split(map(_line, bodies, bodies.values())), start=1):
        paths.append(folder / f"input-{number:03}.jsonl")
        write_text(paths[-1], "".join(lines))
    return paths


def _line(key: str, body: dict[str, Any]) -> str:
    request = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}
    return json.dumps(request) + "\n"


def _split(lines: Iterable[str]) -> Iterator[list[str]]:
    part: list[str] = []
    size = 0
    for line in lines:
        # The line is ASCII, and Windows adds a carriage return.
        length = len(line) + 1
        if part and (len(part) == _MOST_REQUESTS or size + length > _MOST_BYTES):
            yield part
            part, size = [], 0
        part.append(line)
        size += length
    if part:
        yield part
