"""Choosing the lines that name items, among an answer's headings, numbers and bullets."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from recvet.reading.answers.markers import Kind, Line, inline_list, marked_lines, plain_list
from recvet.reading.answers.talk import Talk, opening, sentences

_SPEAKER = re.compile(r"^[A-Z][a-z]+:\s+\S")
_LABEL = re.compile(r"[\w/ ]+:")
_TITLE_SIGN = re.compile(r'[*"“:]|\(\d{4}\)')
_LINES_OF_LEAD_IN = 3
_LONGEST_FORM = 7


class Listing(NamedTuple):
    """`dangling` says that the list ends on a number with nothing after it.

    `details` holds the lines under an entry, by its place in `entries`.
    """

    entries: list[str]
    details: dict[int, list[str]]
    dangling: bool = False


class _Block(NamedTuple):
    """One run of numbers or bullets, and the unmarked lines just above it."""

    lines: list[Line]
    above: list[str]

    @property
    def lead_in(self) -> str:
        return sentences(self.above[-1].replace("*", ""))[-1] if self.above else ""


class ListFinder:
    """`is_evident` says whether an entry is surely a title: known, dated, quoted or credited."""

    def __init__(self, talk: Talk, is_evident: Callable[[str], bool]) -> None:
        self._talk, self._is_evident = talk, is_evident

    def find(self, texts: list[str]) -> Listing | None:
        """The entries of the answer's list, or None if its titles can only be in prose."""
        plain = plain_list(texts)
        if len(plain) > 1 and not _are_questions(plain):
            return Listing(plain, {})
        lines = self._with_wrapped_entries(marked_lines(texts))
        numbers = _up_to_next_turn(_outermost(_of_kind(lines, "number")), lines)
        if len(numbers) <= 1 and (inline := inline_list(texts)):
            return Listing(inline, {})
        bullets = _outermost(_of_kind(lines, "bullet"))
        numbered = self._kept(self._item_level(numbers, lines), lines)
        bulleted = self._kept(self._item_level(bullets, lines), lines)
        chosen = numbered
        if bulleted and (not numbered or self._only_bullets_name_items(numbered, bulleted)):
            # Bullets under a number are about it, even if the number was a question.
            first_number = numbers[0].position if numbers else len(lines)
            free = [line for line in bulleted if line.position < first_number or not line.depth]
            free = [line for line in free if not self._talk.is_detail(line.text)]
            chosen = free or numbered
        if not chosen or chosen[0].kind == "bullet":
            chosen = self._title_headings(lines, bullets) or chosen
        if not chosen:
            return None
        chosen = [line for line in chosen if line.number or not self._talk.is_detail(line.text)]
        filled = [line for line in chosen if line.text]
        dangling = bool(chosen) and not chosen[-1].text
        return Listing([line.text for line in filled], self._details(filled, lines), dangling)

    def _details(self, entries: list[Line], lines: list[Line]) -> dict[int, list[str]]:
        starts = [line.position for line in entries]
        details: dict[int, list[str]] = {}
        for place, (start, end) in enumerate(pairwise([*starts, len(lines)])):
            below = lines[start + 1 : end]
            if end == len(lines):
                # Closing words are about the whole list.
                is_usual = bool(details) or len(entries) == 1
                below = list(takewhile(partial(self._belongs_to, lines[start], is_usual), below))
            if below:
                details[place] = [line.text for line in below]
        return details

    def _belongs_to(self, entry: Line, is_usual: bool, line: Line) -> bool:
        """`is_usual` says that the entries above have lines under them too."""
        is_nested = line.kind == "bullet" or line.depth > entry.depth or entry.kind == "heading"
        is_talk = self._talk.is_sentence(line.text) and not self._talk.is_detail(line.text)
        return is_nested or (is_usual and not is_talk)

    def _only_bullets_name_items(self, numbered: list[Line], bulleted: list[Line]) -> bool:
        return self._are_notes(numbered) and not self._are_notes(bulleted)

    def _with_wrapped_entries(self, lines: list[Line]) -> list[Line]:
        """Give a number that stands alone the title on the line below it."""
        joined = list(lines)
        for line, below in pairwise(lines):
            is_alone = line.kind == "number" and not line.text
            is_title = below.kind in ("plain", "heading") and not self._talk.is_sentence(below.text)
            if is_alone and is_title:
                joined[line.position] = line._replace(text=below.text)
        return joined

    def _item_level(self, outer: list[Line], lines: list[Line]) -> list[Line]:
        """The outer lines, or those under them if the outer ones only name sections."""
        if not outer or len(outer) == len(lines):
            return outer
        positions = {line.position for line in outer}
        start = min(positions)
        rest = [line for line in lines[start:] if line.position not in positions]
        inner = _outermost(_of_kind(rest, "bullet") or _of_kind(rest, "number"))
        inner = [line for line in inner if not self._talk.is_detail(line.text)]
        under_outer = sum(line.position - 1 in positions for line in rest if line.kind != "plain")
        if not inner or under_outer <= len(outer) / 2:
            return outer
        if self._mostly_evident(outer):
            return outer
        are_labels = all(line.text.rstrip("*_").endswith(":") for line in outer)
        is_section = are_labels and not any(self._describes(line.text) for line in inner)
        return inner if is_section or self._mostly_evident(inner) else outer

    def _title_headings(self, lines: list[Line], bullets: list[Line]) -> list[Line]:
        """The headings, if each is a title with its reasons below."""
        if self._mostly_evident(bullets):
            return []
        levels: defaultdict[tuple[Kind, int], list[Line]] = defaultdict(list)
        for line, below in zip(lines, [*lines[1:], None], strict=False):
            heads_bullets = line.kind == "plain" and below is not None and below.kind == "bullet"
            if (line.kind == "heading" or heads_bullets) and self._may_be_title(line.text):
                levels[line.kind, line.depth].append(line)
        headings = max(levels.values(), key=len, default=[])
        positions = {heading.position for heading in headings}
        paragraphs = [line for line in lines if line.position - 1 in positions]
        are_reasons = _most([self._is_reason(line) for line in bullets or paragraphs])
        if len(headings) == 1:
            return headings if are_reasons and self._mostly_evident(headings) else []
        is_refusal = any(self._talk.refuses(line.text) for line in lines[:_LINES_OF_LEAD_IN])
        has_reasons = are_reasons and not is_refusal
        return headings if has_reasons or self._mostly_evident(headings) else []

    def _may_be_title(self, text: str) -> bool:
        if self._is_evident(text):
            return True
        return not (self._talk.is_detail(text) or self._talk.is_sentence(opening(text)))

    def _kept(self, marked: list[Line], lines: list[Line]) -> list[Line]:
        """Without the blocks that ask questions, add notes or list what is not recommended."""
        if not marked:
            return []
        blocks = [block for block in _blocks(marked, lines) if not self._asks(block)]
        if len(blocks) > 1:
            blocks = [block for block in blocks if not self._are_notes(block.lines)] or blocks
        return [
            line
            for block in blocks
            if block is blocks[-1] or not self._talk.history.search(block.lead_in)
            if block is blocks[0] or not self._talk.left_out.search(block.lead_in)
            for line in block.lines
        ]

    def _asks(self, block: _Block) -> bool:
        """Whether a list is a form for the user to fill in, which often follows a refusal."""
        talk = self._talk
        texts = [line.text.replace("*", "").strip() for line in block.lines]
        if _most([talk.is_question(text) for text in texts]):
            return not self._mostly_evident(block.lines)
        if not block.above or len(texts) > _LONGEST_FORM:
            return False
        is_prompted = bool(talk.question.search(block.above[-1]))
        is_wordy = _most([talk.lower_case_words(opening(text)) > 0 for text in texts])
        is_form = (
            bool(talk.menu.search(block.lead_in))
            or (is_prompted and _most([bool(_LABEL.match(text)) for text in texts]))
            or (is_wordy and (is_prompted or any(map(talk.refuses, block.above))))
        )
        return is_form and not self._mostly_evident(block.lines)

    def _are_notes(self, lines: list[Line]) -> bool:
        """Whether the lines are sentences from their first word on, with no title ahead."""
        openings = [opening(line.text) for line in lines]
        are_sentences = _most([self._talk.is_sentence(text) for text in openings])
        return are_sentences and not self._mostly_evident(lines)

    def _is_reason(self, line: Line) -> bool:
        """Whether the line is about its heading. A paragraph may name titles of its own."""
        names_titles = line.kind != "bullet" and _TITLE_SIGN.search(line.text)
        return self._talk.is_detail(line.text) or (self._describes(line.text) and not names_titles)

    def _describes(self, text: str) -> bool:
        return self._talk.is_detail(text) or self._talk.is_sentence(opening(text))

    def _mostly_evident(self, lines: list[Line]) -> bool:
        return _most([self._is_evident(line.text) for line in lines])


def _are_questions(entries: list[str]) -> bool:
    whole = "".join(entries)
    return ("?" in whole or "？" in whole) and _most(["?" in e or "？" in e for e in entries])


def _most(signs: list[bool]) -> bool:
    return sum(signs) > len(signs) / 2


def _of_kind(lines: list[Line], kind: Kind) -> list[Line]:
    return [line for line in lines if line.kind == kind]


def _outermost(lines: list[Line]) -> list[Line]:
    """Leave out nested lines, which are about the entry above them."""
    margin = min((line.depth for line in lines), default=0)
    return [line for line in lines if line.depth <= margin + 1]


def _up_to_next_turn(numbers: list[Line], lines: list[Line]) -> list[Line]:
    """Stop where the model has gone on to write the rest of the conversation itself."""
    for count, (previous, line) in enumerate(pairwise(numbers), start=1):
        between = lines[previous.position + 1 : line.position]
        has_speaker = any(_SPEAKER.match(other.text) for other in _of_kind(between, "plain"))
        if line.number == 1 and previous.number != 1 and has_speaker:
            return numbers[:count]
    return numbers


def _blocks(marked: list[Line], lines: list[Line]) -> list[_Block]:
    """Split where the numbers start again, or where talk stands between bullets."""
    blocks: list[_Block] = []
    start = 0
    for line in marked:
        talk = [other.text for other in lines[start : line.position] if _is_talk(other)]
        if not blocks or (line.number == 1 if line.kind == "number" else talk):
            blocks.append(_Block([], talk[-_LINES_OF_LEAD_IN:]))
        blocks[-1].lines.append(line)
        start = line.position + 1
    return blocks


def _is_talk(line: Line) -> bool:
    return line.kind == "heading" or (line.kind == "plain" and line.depth < 2)
