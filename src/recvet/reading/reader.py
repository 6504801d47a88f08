"""From an answer to its outcome and its list."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from recvet.core.messages import Answer, Candidate, HistoryItem, Outcome
from recvet.core.observations import Reading, Slot
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.reading import markup
from recvet.reading.layout import ListFinder, Listing
from recvet.reading.prose import ProseReader
from recvet.reading.resolver import Resolver
from recvet.reading.structured import Field, Structured, StructureReader
from recvet.reading.talk import Talk

_LONGEST_ANSWER = 200_000
_MOST_TURNS = 10


class _Found(NamedTuple):
    slots: list[Slot]
    ends_early: bool = False


class Reader:
    def __init__(self, catalog: Catalog | None, pack: Pack, domain: str = "items") -> None:
        self._talk = Talk(pack)
        self._resolver = Resolver(catalog, pack, self._talk, domain)
        self._structure = StructureReader(pack)
        self._lists = ListFinder(self._talk, self._resolver.is_evident)
        self._prose = ProseReader(pack, self._talk, self._resolver.is_known)
        self.key_of = self._resolver.key_of

    def read(self, answer: Answer, candidates: Sequence[Candidate] = ()) -> Reading:
        """An ambiguous title is taken to mean the candidate, where one was offered."""
        if answer.outcome in ("failed", "filtered", "refused"):
            return Reading(answer.outcome)
        cut_off = answer.outcome == "truncated"
        if answer.items:
            slots = self._from_fields([Field(item.title, item.id) for item in answer.items], True)
            outcome: Outcome = "truncated" if cut_off else "answered"
        else:
            outcome, slots = self._from_text(answer.text or "", cut_off)
        if candidates:
            offered = {candidate.id for candidate in candidates}
            slots = [_prefer(slot, offered) for slot in slots]
        return Reading(outcome, tuple(slots))

    def keys(self, items: Iterable[Candidate | HistoryItem]) -> set[str]:
        """Every key under which an answer may name these items."""
        keys = set()
        for item in items:
            if item.id is not None and (slot := self._resolver.from_id(item.id)):
                keys.add(slot.key)
            else:
                keys |= {self._resolver.from_entry(name).key for name in (item.title,) if name}
                keys |= {self.key_of(item.id)} if item.id else set()
        return keys

    def _from_text(self, text: str, cut_off: bool) -> tuple[Outcome, list[Slot]]:
        said = markup.without_thoughts(text)
        if said is None:
            return "truncated", []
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
        # A table that follows a list only compares its items. Bullets after a table are notes.
        above_table = list(takewhile(lambda line: not line.startswith("|"), lines))
        rows = self._structure.from_tables(lines) if "|" in text else []
        if rows and not self._outranks(self._lists.find(above_table), rows):
            return _Found(self._from_fields(self._without_remarks(rows), False))
        if listing is not None:
            return self._from_listing(listing)
        return _Found(self._from_entries(self._prose.entries(lines)))

    def _in_later_turns(self, turns: list[str], cut_off: bool) -> _Found:
        """A model may ask a question, answer it for the user, and only then give its list."""
        for turn in turns[:_MOST_TURNS]:
            if listing := self._lists.find(_whole_lines(turn, cut_off and turn is turns[-1])):
                return self._from_listing(listing)
        return _Found([])

    def _outranks(self, listing: Listing | None, rows: list[Field]) -> bool:
        entries = listing.entries if listing else []
        are_titles = sum(map(self._resolver.is_evident, entries)) > len(entries) / 2
        return are_titles or len(entries) > len(rows)

    def _from_json(self, found: Structured) -> _Found:
        if found.text is not None:
            return self._in_turn(found.text, cut_off=False)
        return _Found(self._from_fields(self._without_remarks(found.fields), False), found.cut_off)

    def _from_listing(self, listing: Listing) -> _Found:
        slots = self._from_entries(listing.entries)
        return _Found(slots, ends_early=bool(slots) and listing.dangling)

    def _from_entries(self, entries: list[str]) -> list[Slot]:
        entries = [entry for entry in entries if not self._is_remark(entry, len(entries) == 1)]
        style = self._resolver.style_of(entries)
        slots = (self._resolver.from_entry(entry, style) for entry in entries)
        return [slot for slot in slots if slot.title.strip(". …")]

    def _without_remarks(self, fields: list[Field]) -> list[Field]:
        return [f for f in fields if not self._is_remark(f.title or "", alone=len(fields) == 1)]

    def _is_remark(self, entry: str, alone: bool) -> bool:
        return self._talk.is_remark(entry, alone) and not self._resolver.is_known(entry)

    def _from_fields(self, fields: list[Field], trust_ids: bool) -> list[Slot]:
        """A service knows its ids. In a model's JSON, "id" is as likely to be the rank."""
        bare = [field.title for field in fields if field.title and field.title == field.id]
        # The string "300" may be an id or a title. The other strings of the list tell which.
        ids = sum(self._resolver.from_id(name) is not None for name in bare)
        bare_are_ids = ids == len(bare) or ids > sum(map(self._resolver.is_known, bare))
        return [
            self._from_field(field, bare_are_ids if field.title == field.id else trust_ids)
            for field in fields
        ]

    def _from_field(self, field: Field, id_first: bool) -> Slot:
        by_id = None if field.id is None else self._resolver.from_id(field.id)
        if by_id and (id_first or not field.title):
            return by_id
        if not field.title:
            return Slot(field.id or "", self.key_of(field.id or ""))
        entry = f"{field.title} ({field.year})" if field.year else field.title
        by_title = self._resolver.from_entry(entry, creator=field.creator)
        if by_id and by_title.id is None and field.title == field.id:
            return by_id
        return _prefer(by_title, {field.id})


def _whole_lines(text: str, cut_off: bool) -> list[str]:
    """Half a title would count as one that is not in the catalog, so a cut-off line goes."""
    lines = text.splitlines()
    return lines[:-1] if cut_off and not text.endswith("\n") else lines


def _prefer(slot: Slot, ids: set[str | None]) -> Slot:
    fitting = [rival for rival in slot.rivals if rival in ids]
    if not fitting:
        return slot
    return Slot(slot.title, fitting[0], fitting[0], tuple(fitting) if fitting[1:] else ())
