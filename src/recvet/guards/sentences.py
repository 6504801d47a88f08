"""Taking sentences out of a text, and leaving the rest as it was."""

import re
from collections.abc import Iterable

Span = tuple[int, int]

_ABBREVIATIONS = ("Mr", "Mrs", "Ms", "Dr", "St", "Jr", "Sr", "No", "no", "Nr", "vs", "Vol", "ca")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{each}\.)" for each in (*_ABBREVIATIONS, r"[^\W\d]"))
_STOP = rf"[.!?…。]{_NOT_ABBREVIATED}[.!?…]{{0,9}}+[\"'”“’»«)\]*]{{0,3}}+(?=\s|$|[A-ZÄÖÜ]\w+ )"
_QUOTATION = r"(?<![^\s(])[\"“„][^\"“”„\n]{1,400}?(?=[.!?]?[\"”“])"
_END = re.compile(
    rf"(?P<whole>{_QUOTATION})|(?P<stop>{_STOP})|\n|</?(?:br|p|li|div)\b[^<>]{{0,200}}>"
)


def sentences(text: str, between: re.Pattern[str] = _END) -> list[Span]:
    """Without the space around them. Of `between`, the group `stop` belongs to the sentence that it
    ends, and the group `whole` is passed over."""
    spans, start = [], 0
    for found in between.finditer(text):
        if found.lastgroup == "whole":
            continue
        spans.append(_trimmed(text, start, found.end() if found["stop"] else found.start()))
        start = found.end()
    spans.append(_trimmed(text, start, len(text)))
    return [(start, end) for start, end in spans if start < end]


def without(text: str, spans: Iterable[Span]) -> str:
    """Each goes with the space before it, so a text that was added to comes back as it was."""
    pieces, at = [], 0
    for start, end in sorted(spans):
        pieces.append(text[at:start].rstrip())
        at = max(at, end)
    if not pieces:
        return text
    first, *others = [piece for piece in (*pieces, text[at:]) if piece.strip()] or [""]
    joined = first + "".join(each if each[0].isspace() else f" {each}" for each in others)
    return joined if pieces[0] else joined.lstrip()


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
