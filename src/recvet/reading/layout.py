"""Finding the list in an answer that is numbered, bulleted or a table."""

import re
from itertools import pairwise
from typing import NamedTuple

from recvet.reading.talk import Talk

_NUMBERED = re.compile(
    r"^(\s*)(?:[#>]+\s*)?(\*\*|__)?[#(\[]?(\d{1,3})(?:[.)\]]+(?!\d)|\.(?=\d{3})|[、．）]|:(?=\s)|\s[-–—](?=\s))"
    r"(\*\*|__)?\s*(.*)"
)
_BULLET = re.compile(r"^(\s*)(?:[-*+–—]\s+|[•●▪◦‣・·]\s*)(.*)")
_INLINE_NUMBER = re.compile(r"(?:^|(?<=[\s:;,]))(\d{1,3})[.)]\s+")
_SPEAKER = re.compile(r"^[A-Z][a-z]+:\s+\S")
_RULE = re.compile(r"^[\s|:*_=-]+$")


class Listing(NamedTuple):
    """`dangling` says that the list ends on a number with nothing after it."""

    entries: list[str]
    dangling: bool = False


class _Line(NamedTuple):
    position: int
    indent: int
    number: int | None
    text: str


def marked_list(lines: list[str], talk: Talk) -> Listing | None:
    """The entries of the answer's list, or None if it has neither numbers nor bullets."""
    marked = [line for position, text in enumerate(lines) if (line := _marked(position, text))]
    numbered = _outermost([line for line in marked if line.number is not None])
    bullets = _outermost([line for line in marked if line.number is None])
    if len(numbered) <= 1 and (inline := _inline_list(lines)):
        return Listing(inline)
    if numbered and not _are_headings(numbered, bullets, talk):
        chosen = _up_to_next_turn(numbered, lines)
    elif bullets:
        chosen = bullets
    else:
        return None
    entries = [
        line.text
        for block in _blocks(chosen, lines)
        if not _asks_questions(block, lines, talk)
        for line in block
    ]
    return Listing([entry for entry in entries if entry], dangling=entries[-1:] == [""])


def table_rows(lines: list[str]) -> list[dict[str, str]]:
    """The rows of a Markdown table, by heading."""
    rules = (i for i, line in enumerate(lines) if i and "|" in line and _RULE.match(line))
    start = next(rules, None)
    if start is None:
        return []
    headings = _cells(lines[start - 1])
    rows = (_cells(line) for line in lines[start + 1 :] if "|" in line and not _RULE.match(line))
    return [dict(zip(headings, row, strict=False)) for row in rows if row != headings]


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    return [cell.strip().replace("\\|", "|") for cell in cells]


def _marked(position: int, text: str) -> _Line | None:
    if match := _NUMBERED.match(text):
        indent, opened, number, closed, entry = match.groups(default="")
        entry = entry if bool(opened) == bool(closed) else (opened or closed) + entry
        return _Line(position, len(indent), int(number), entry.strip())
    if (match := _BULLET.match(text)) and not _RULE.match(text):
        inner = _marked(position, match[2])
        return (
            inner
            if inner and inner.number
            else _Line(position, len(match[1]), None, match[2].strip())
        )
    return None


def _outermost(lines: list[_Line]) -> list[_Line]:
    """Leave out nested lines, which are about the entry above them."""
    margin = min((line.indent for line in lines), default=0)
    return [line for line in lines if line.indent <= margin + 1]


def _inline_list(lines: list[str]) -> list[str]:
    """The entries of "1. A 2. B 3. C". Only numbers in sequence count: a title may hold "1. "."""
    for line in lines:
        marks: list[re.Match[str]] = []
        for mark in _INLINE_NUMBER.finditer(line):
            if int(mark[1]) == len(marks) + 1:
                marks.append(mark)
        if len(marks) > 1:
            ends = [mark.start() for mark in marks[1:]] + [len(line)]
            return [line[m.end() : end].strip(" ,;") for m, end in zip(marks, ends, strict=True)]
    return []


def _are_headings(numbered: list[_Line], bullets: list[_Line], talk: Talk) -> bool:
    """Whether the numbers only name sections, as in "1. Comedies:", with titles below each."""
    return (
        len(bullets) > len(numbered)
        and all(line.text.rstrip("*_").endswith(":") for line in numbered)
        and not any(
            talk.is_sentence(line.text) or re.match(r"\W*\w+\W*: ", line.text) for line in bullets
        )
    )


def _up_to_next_turn(numbered: list[_Line], lines: list[str]) -> list[_Line]:
    """Stop where the model has gone on to write the rest of the conversation itself."""
    for count, (previous, line) in enumerate(pairwise(numbered), start=1):
        between = lines[previous.position + 1 : line.position]
        if line.number == 1 and previous.number != 1 and any(map(_SPEAKER.match, between)):
            return numbered[:count]
    return numbered


def _blocks(marked: list[_Line], lines: list[str]) -> list[list[_Line]]:
    """Split where the numbers start again, or where talk stands between bullets."""
    blocks = [marked[:1]]
    for previous, line in pairwise(marked):
        between = lines[previous.position + 1 : line.position]
        is_new = line.number == 1 if line.number else any(text[:1].strip() for text in between)
        if is_new:
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _asks_questions(block: list[_Line], lines: list[str], talk: Talk) -> bool:
    """Whether a list is a form for the user to fill in, which often follows a refusal."""
    texts = [line.text.replace("*", "").strip() for line in block]
    if sum("?" in text and talk.is_sentence(text) for text in texts) > len(texts) / 2:
        return True
    before = [line for line in lines[: block[0].position] if line.strip()]
    if not before:
        return False
    is_prompted = bool(talk.question.search(before[-1]))
    if not is_prompted and not any(map(talk.refuses, before[-3:])):
        return False
    openings = [re.split(r"\s[-–—]\s|\sby\s|[\"“]|(?<=\d\))", text)[0] for text in texts]
    wordy = sum(talk.lower_case_words(opening) > 0 for opening in openings)
    labelled = sum(bool(re.match(r"[\w/ ]+:", text)) for text in texts) if is_prompted else 0
    return max(wordy, labelled) > len(texts) / 2
