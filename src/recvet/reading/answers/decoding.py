"""Getting values out of the JSON in an answer, be it fenced, sloppy or cut off."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from recvet.core.unicode import with_whole_characters
from recvet.data.cells import nested

_OPENING = re.compile(
    r"(?:^|(?<=[:`=])|(?<=json))[ \t]*[\[{](?=\s*[\"'\[{\]}\d])|(?<= )[\[{](?=\s*[\"{])",
    re.MULTILINE,
)
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+(?P<closed>")?|[\[\]{}]', re.DOTALL)
_CLOSERS = {"[": "]", "{": "}"}
_MOST_ATTEMPTS = 5
_DEEPEST = 20


class Decoded(NamedTuple):
    value: object
    cut_off: bool = False


def decode_all(text: str) -> Iterator[Decoded]:
    """Each array or object in `text` that stands apart from the words around it."""
    for start in islice(_OPENING.finditer(text), _MOST_ATTEMPTS):
        if decoded := _decode(with_whole_characters(text[start.end() - 1 :])):
            yield decoded


def _decode(text: str) -> Decoded | None:
    decoder = json.JSONDecoder(strict=False)
    try:
        value, end = decoder.raw_decode(text)
    except (ValueError, RecursionError):
        return _repair(text)
    if isinstance(value, dict) and text[end:].lstrip(", \n").startswith("{"):
        return _one_per_line(text, decoder)
    is_number_mark = re.match(r"\[\d+\][ \t]*[^\s`]", text)  # As in "[1] Heat".
    return None if is_number_mark else Decoded(value)


def _one_per_line(text: str, decoder: json.JSONDecoder) -> Decoded:
    values: list[object] = []
    position = 0
    while gap := re.compile(r"[\s,]*(?=\{)").match(text, position):
        try:
            value, position = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            return Decoded(values, cut_off=True)
        values.append(value)
    return Decoded(values)


def _repair(text: str) -> Decoded | None:
    """Read Python's spelling, or else close the text after its last whole element."""
    end = max(text.rfind("]"), text.rfind("}")) + 1
    whole = re.sub(r",(?=\s*[\]}])", "", text[:end])
    if not isinstance(value := nested(whole), str):
        return Decoded(value)
    closers: list[str] = []
    saved_end, saved_closers = 0, ""
    for token in _TOKEN.finditer(text):
        if token[0] in _CLOSERS:
            closers.append(_CLOSERS[token[0]])
        elif token[0] in _CLOSERS.values():
            closers.pop()
        if not 0 < len(closers) < _DEEPEST:
            break
        ends_value = token["closed"] or token[0] in _CLOSERS.values()
        if ends_value and closers[-1] == "]":
            saved_end, saved_closers = token.end(), "".join(reversed(closers))
    value = nested(text[:saved_end] + saved_closers)
    if not isinstance(value, str):
        return Decoded(value, cut_off=bool(closers))
    is_json = re.match(r'[\[{\s]*(?:\{\s*"|"[^"]*$)', text)
    return Decoded([], cut_off=True) if closers and is_json else None
