"""Telling numbered lines, bullets, headings and plain lines apart."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from recvet.reading.answers.markup import EMOJI

RULE = re.compile(r"^[\s|:*_=-]+$")

_LONGEST_LINE = 4000
_NUMBERED = re.compile(
    rf"^(?P<indent>\s*)(?:#+ +)?(?:[{EMOJI}]+ *)?(?P<opened>\*\*|__)?"
    r"(?!\(\d{3}\))[#(\[]?"  # "(500) Days of Summer" has no rank.
    r"(?P<number>\d{1,3})"
    r"(?P<mark>\.?º\.?|[.)\]]+(?!\d)|\.(?=\d{3})|[、．）]|\ufe0f?\u20e3|:(?=\s)|\s[-–—](?=\s)|(?=\s))"
    r"(?P<closed>\*\*|__)?\s*(?P<text>.*)"
)
_BULLET = re.compile(r"^(\s*)(?:[-*+–—]\s+|[•●▪◦‣・·]\s*|\(?[a-z]\)\s+)(.*)")
_QUOTE_MARKS = re.compile(r"^ ?(?:> ?)+")
_HEADING = re.compile(rf"^\s*(#+) +(.*)|^[\s{EMOJI}]*(?=\*\*)")
_INLINE_NUMBER = re.compile(r"(?:^|(?<=[\s:;,：；，》]))(\d{1,3})(?:[.)]\s+|[、．]|\.(?=《))")

Kind = Literal["number", "bullet", "heading", "plain"]


class Line(NamedTuple):
    """A line without its marker. A heading's `depth` is its level; any other's is its indent."""

    position: int
    kind: Kind
    depth: int
    text: str
    number: int | None = None


def marked_lines(texts: list[str]) -> list[Line]:
    """Every line that says something. `position` counts only these."""
    texts = [_QUOTE_MARKS.sub("", text[:_LONGEST_LINE]) for text in texts]
    texts = [text.replace("🔟", "10.") for text in texts if text.strip() and not RULE.match(text)]
    matches = [_NUMBERED.match(text) for text in texts]
    # "1 Heat", "2 Fargo" is a list. Out of sequence, a number with no mark is the title's own.
    numbers = [int(match["number"]) for match in matches if match]
    is_counted = len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))
    return [
        _numbered(position, match)
        if match and (match["mark"] or is_counted)
        else _unnumbered(position, texts[position])
        for position, match in enumerate(matches)
    ]


def plain_list(texts: list[str]) -> list[str]:
    """The entries of an answer that is all "1. A", "2. B", as most are. It needs no weighing."""
    lines = list(filter(str.strip, texts))
    marks = _marks(len(lines))
    if not lines or not all(map(str.startswith, lines, marks)):
        return []
    entries = list(map(str.strip, map(str.removeprefix, lines, marks)))
    return entries if all(entries) and max(map(len, lines)) <= _LONGEST_LINE else []


@lru_cache(64)
def _marks(count: int) -> list[str]:
    return [f"{number}. " for number in range(1, count + 1)]


def inline_list(texts: list[str]) -> list[str]:
    """The entries of "1. A 2. B 3. C". Only numbers in sequence count: a title may hold "1. "."""
    for text in texts:
        marks: list[re.Match[str]] = []
        for mark in _INLINE_NUMBER.finditer(text):
            if int(mark[1]) == len(marks) + 1:
                marks.append(mark)
        if len(marks) > 1:
            ends = [mark.start() for mark in marks[1:]] + [len(text)]
            return [
                text[m.end() : end].strip(" ,;，；。") for m, end in zip(marks, ends, strict=True)
            ]
    return []


def _unnumbered(position: int, text: str) -> Line:
    if bullet := _BULLET.match(text):
        indent, entry = len(bullet[1]), bullet[2].strip()
        # "- 1. Heat" is numbered, but "- 300 - a war film" is not.
        inner = _NUMBERED.match(entry)
        if inner and inner["mark"] in (".", ")"):
            return _numbered(position, inner)._replace(depth=indent)
        return Line(position, "bullet", indent, entry)
    if heading := _HEADING.match(text):
        return Line(position, "heading", len(heading[1] or ""), (heading[2] or text).strip())
    return Line(position, "plain", len(text) - len(text.lstrip()), text.strip())


def _numbered(position: int, match: re.Match[str]) -> Line:
    text = match["text"].strip()
    if bool(match["opened"]) != bool(match["closed"]):
        # The emphasis runs on into the title, as in "**1. Heat**".
        text = (match["opened"] or match["closed"]) + text
    return Line(position, "number", len(match["indent"]), text, int(match["number"]))
