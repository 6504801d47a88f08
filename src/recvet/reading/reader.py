"""From an answer to its outcome and its list."""

import re
from collections.abc import Iterable, Sequence

from recvet.core.messages import Answer, Candidate, HistoryItem, Outcome
from recvet.core.observations import Reading, Slot
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.reading.layout import marked_list, table_rows
from recvet.reading.mentions import DASH
from recvet.reading.prose import ProseReader
from recvet.reading.resolver import Resolver
from recvet.reading.structured import Field, StructureReader
from recvet.reading.talk import Talk

_THOUGHT_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_THOUGHT_START = re.compile(r"<think(?:ing)?>", re.IGNORECASE)
_NEXT_TURN = re.compile(
    r"\[\|Human\|\]|<\|(?:im_start|im_end|user|eot_id|endoftext)\|>|\[INST\]"
    r"|\n(?:#+ )?(?:Human|User|USER):"
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad\x00")) | {0xA0: " "}


class Reader:
    def __init__(self, catalog: Catalog | None, pack: Pack, domain: str = "items") -> None:
        self._talk = Talk(pack)
        self._resolver = Resolver(catalog, pack, self._talk, domain)
        self._structure = StructureReader(pack)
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
        text = _THOUGHT_END.split(text)[-1]
        if _THOUGHT_START.search(text):
            return "truncated", []
        text = text.translate(_INVISIBLE)
        text = next((turn for turn in _NEXT_TURN.split(text) if turn.strip()), "")
        slots, ends_early = self._find_list(text, cut_off)
        if slots:
            return "truncated" if cut_off or ends_early else "answered", slots
        if self._talk.refuses(text):
            return "refused", []
        return "truncated" if cut_off else "empty", []

    def _find_list(self, text: str, cut_off: bool) -> tuple[list[Slot], bool]:
        lines = text.splitlines()
        if cut_off and not text.endswith("\n"):
            # Half a title would count as one that is not in the catalog.
            lines = lines[:-1]
        listing = marked_list(lines, self._talk)
        is_long_list = (
            listing is not None and len(listing.entries) > 1 and text.lstrip()[0] not in "[{`"
        )
        if not is_long_list and (structured := self._structure.from_json(text)):
            return self._from_fields(structured.fields, False), structured.cut_off
        if "|" in text and (rows := table_rows(lines)):
            fields = [field for row in rows if (field := self._structure.field(row))]
            return self._from_fields(fields, False), False
        if listing is not None:
            return self._from_entries(listing.entries), listing.dangling
        return self._from_entries(self._prose.entries(lines)), False

    def _from_entries(self, entries: list[str]) -> list[Slot]:
        credited = _most(map(self._resolver.parser.has_credit, entries), entries)
        dashed = len(entries) > 1 and _most(map(DASH.search, entries), entries)
        slots = (self._resolver.from_entry(entry, credited, dashed) for entry in entries)
        return [slot for slot in slots if slot.title.strip(". …")]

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
        by_title = self._resolver.from_entry(
            f"{field.title} ({field.year})" if field.year else field.title
        )
        if by_id and by_title.id is None and field.title == field.id:
            return by_id
        return _prefer(by_title, {field.id})


def _most(signs: Iterable[object], entries: list[str]) -> bool:
    return sum(map(bool, signs)) > 0.6 * len(entries)


def _prefer(slot: Slot, ids: set[str | None]) -> Slot:
    fitting = [rival for rival in slot.rivals if rival in ids]
    if not fitting:
        return slot
    return Slot(slot.title, fitting[0], fitting[0], tuple(fitting) if fitting[1:] else ())
