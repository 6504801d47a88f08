"""From the text of an answer to its outcome and its list, whatever shape the list has."""

import re
from itertools import takewhile, zip_longest
from typing import NamedTuple

from recvet.core.messages import Outcome
from recvet.core.observations import Slot
from recvet.reading.answers import markup
from recvet.reading.answers.layout import ListFinder, Listing
from recvet.reading.answers.prose import ProseReader
from recvet.reading.answers.slots import SlotFiller
from recvet.reading.answers.structured import Field, Structured, StructureReader
from recvet.reading.answers.talk import Talk

_BETWEEN_IDS = re.compile(r"[,;，、] ?(?:and )?| and ")
_UP_TO_LAST_STOP = re.compile(r".*[.!?。](?=\s)")
_LONGEST_ANSWER = 200_000
_LONGEST_PASSAGE = 2000
_MOST_TURNS = 10


class _Found(NamedTuple):
    slots: list[Slot]
    ends_early: bool = False


class TextReader:
    """Cheap to make, since each request's candidates need one of their own."""

    def __init__(self, talk: Talk, structure: StructureReader, slots: SlotFiller) -> None:
        self._talk, self._structure, self._slots = talk, structure, slots
        self._lists = ListFinder(talk, slots.is_evident)
        self._prose = ProseReader(talk, slots.is_known)

    def read(self, text: str, cut_off: bool) -> tuple[Outcome, list[Slot]]:
        said = markup.without_thoughts(text)
        if said is None:
            return "truncated", []
        cut_off = cut_off or len(said) > _LONGEST_ANSWER
        own, *made_up = markup.turns(said[:_LONGEST_ANSWER])
        slots, ends_early = self._in_turn(own, cut_off and not made_up)
        if not slots and self._talk.refuses(own):
            return "refused", []
        if not slots and made_up:
            slots, ends_early = self._in_later_turns(made_up, cut_off)
        if cut_off or ends_early:
            return "truncated", slots
        return "answered" if slots else "empty", slots

    def _in_turn(self, text: str, cut_off: bool) -> _Found:
        lines = _whole_lines(text, cut_off)
        listing = self._lists.find(lines)
        is_long_list = listing is not None and len(listing.entries) > 1
        may_be_json = not is_long_list or text.lstrip().startswith(("[", "{", "`"))
        structured = self._structure.from_json(text) if may_be_json else None
        if structured and (structured.fields or listing is None):
            return self._from_json(structured)
        rows = self._structure.from_tables(lines) if "|" in text else []
        if rows and not self._list_outranks(lines, rows):
            return _Found(self._slots.from_written(rows))
        if listing is not None:
            return self._from_listing(listing)
        slots = self._slots.from_entries(self._ids_in(lines) or self._prose.entries(lines))
        return _Found(_with_their_prose(slots, "\n".join(lines)))

    def _ids_in(self, lines: list[str]) -> list[str]:
        """The ids of a line such as "356, 318, 296"."""
        series = (_BETWEEN_IDS.split(line.rpartition(": ")[2].strip(" []")) for line in lines)
        return [name for ids in series if len(ids) > 1 and self._slots.are_ids(ids) for name in ids]

    def _in_later_turns(self, turns: list[str], cut_off: bool) -> _Found:
        """A model may ask a question, answer it for the user, and only then give its list."""
        for turn in turns[:_MOST_TURNS]:
            if listing := self._lists.find(_whole_lines(turn, cut_off and turn is turns[-1])):
                return self._from_listing(listing)
        return _Found([])

    def _list_outranks(self, lines: list[str], rows: list[Field]) -> bool:
        """A table that follows a list only compares its items. Bullets after a table are notes."""
        listing = self._lists.find(list(takewhile(lambda line: not line.startswith("|"), lines)))
        entries = listing.entries if listing else []
        are_titles = sum(map(self._slots.is_evident, entries)) > len(entries) / 2
        return are_titles or len(entries) > len(rows)

    def _from_json(self, found: Structured) -> _Found:
        if found.text is not None:
            return self._in_turn(markup.without_long_gaps(found.text), cut_off=False)
        return _Found(self._slots.from_written(found.fields), found.cut_off)

    def _from_listing(self, listing: Listing) -> _Found:
        slots = self._slots.from_entries(listing.entries, listing.details)
        return _Found(slots, ends_early=bool(slots) and listing.dangling)


def _with_their_prose(slots: list[Slot], text: str) -> list[Slot]:
    """Each title gets the rest of its paragraph, short of the sentence that names the next."""
    told, end = [], 0
    for slot, following in zip_longest(slots, slots[1:]):
        start = text.find(slot.said, end, end + _LONGEST_PASSAGE)
        if start < 0:
            told.append(slot)
            continue
        end = start + len(slot.said)
        rest = text[end : end + _LONGEST_PASSAGE].partition("\n")[0]
        if following and following.said in rest:
            whole = _UP_TO_LAST_STOP.match(rest[: rest.index(following.said)])
            rest = whole[0] if whole else ""
        told.append(slot._replace(said=slot.said + rest))
    return told


def _whole_lines(text: str, cut_off: bool) -> list[str]:
    """Half a title would count as one that is not in the catalog, so a cut-off line goes."""
    lines = text.splitlines()
    return lines[:-1] if cut_off and not text.endswith("\n") else lines
