"""Lifting the history and the candidates that an app has written into its prompt.

As mere words, candidates would bind nothing, and `constraints` could take their categories and
descriptions for the user's wishes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from recvet.core.errors import InputError
from recvet.core.messages import Answer, Candidate, HistoryItem, Message, Request, with_user
from recvet.core.observations import Slot
from recvet.guards.kit import A_REQUEST, AN_OFFER, Kit
from recvet.language.tables.serving import ServingWording
from recvet.reading.wishes.cues import any_of, compiled
from recvet.targets.base import Target

_ENTRY = re.compile(r"^\s{0,8}(?:[-*•]|\d{1,4}[.)]) +")
_SENTENCE_END = re.compile(r"(?<=[a-zäöüß\d)]{2}[.!?])(?<!Mrs\.)(?<!Vol\.)(?<!vs\.) ")
_BAR = re.compile(r" ?[;|] ?")
# Not the comma of "Matrix, The".
_COMMA = re.compile(r", (?!(?:The|An?|Der|Die|Das)(?: \(|,|$))")
_BEFORE_A_DESCRIPTION = re.compile(r"(?:[\s\"'*”]|\(\d{4}\)|\[[^\]]*\])*[-–—:|]?\s*")
_WORDS_OF_A_LABEL = 4
_LONGEST_TITLE = 300


@dataclass
class Lists:
    messages: list[Message]
    history: list[HistoryItem] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)


class _Block(NamedTuple):
    """A heading and its entries, and the sentences that share a line with them."""

    lines: list[str]
    heading: str
    entries: list[str]
    before: list[str]
    after: list[str]


class ListLifter:
    def __init__(self, wording: ServingWording, kit: Kit) -> None:
        self._kit = kit
        self._offers, self._tells_history, self._refuses = (
            compiled(any_of(cues)).search
            for cues in (wording.candidates, wording.history, wording.refusals)
        )
        number = r"(\d{1,2}(?:\.\d{1,2})?)"
        self._rating = compiled(any_of(cue.replace("<n>", number) for cue in wording.rating))
        self._model_reads_history = _reads(kit.model, with_user(A_REQUEST, history=[]))
        self._model_reads_candidates = _reads(kit.model, AN_OFFER)

    def lift(self, messages: list[Message]) -> Lists:
        """A list leaves the words only if the target's prompt shows it in its own place."""
        lists = Lists([])
        for message in messages:
            if message.role != "assistant":
                message = Message(role=message.role, content=self._lift(message.content, lists))
            lists.messages.append(message)
        return lists

    def _lift(self, text: str, lists: Lists) -> str:
        kept: list[str] = []
        offered: list[Candidate] = []
        for block in _blocks(text.split("\n")):
            is_offer = bool(self._offers(block.heading))
            slots = self._items_of(block, is_offer)
            if is_offer:
                offered += map(self._candidate, slots, block.entries)
            else:
                lists.history += map(self._past_item, slots, block.entries)
            is_shown = self._model_reads_candidates if is_offer else self._model_reads_history
            kept += _without_list(block, is_offer) if slots and is_shown else block.lines
        # A later turn's offer replaces an earlier one.
        lists.candidates = offered or lists.candidates
        return "\n".join(kept)

    def _items_of(self, block: _Block, is_offer: bool) -> list[Slot]:
        """Empty if the heading leaves a doubt, or if most entries are no items of the catalog."""
        if is_offer == bool(self._tells_history(block.heading)) or self._refuses(block.heading):
            return []
        slots = list(map(self._slot, block.entries))
        return slots if sum(slot.id is not None for slot in slots) > len(slots) / 2 else []

    def _slot(self, entry: str) -> Slot:
        opening = self._rating.sub("", entry[:_LONGEST_TITLE]).rstrip(" ,;")
        slots = self._kit.reader.read(Answer(text=f"1. {opening}")).slots
        return slots[0] if slots else Slot(opening, opening)

    def _candidate(self, slot: Slot, entry: str) -> Candidate:
        if slot.id is None:
            return Candidate(title=slot.title)
        _, has_title, rest = entry.partition(slot.title)
        lead = _BEFORE_A_DESCRIPTION.match(rest)
        description = rest[lead.end() if lead else 0 :] if has_title else entry
        own = self._kit.candidate(self._kit.inventory.catalog.row_of[slot.id])
        return own.model_copy(update={"description": description or None})

    def _past_item(self, slot: Slot, entry: str) -> HistoryItem:
        found = self._rating.search(entry)
        rating = float(next(filter(None, found.groups()))) if found else None
        title = slot.title if slot.id is None else self._kit.inventory.catalog[slot.id].label
        return HistoryItem(id=slot.id, title=title, rating=rating)


def _reads(model: Target, request: Request) -> bool:
    try:
        return model.tells_apart(request, A_REQUEST)
    except InputError:
        # Its template needs a field that only real requests have.
        return False


def _blocks(lines: list[str]) -> Iterator[_Block]:
    """Each is a line, with the list entries below it or else those after its colon."""
    start = 0
    while start < len(lines):
        first = end = start + (2 if lines[start + 1 : start + 2] == [""] else 1)
        while end < len(lines) and _ENTRY.match(lines[end]):
            end += 1
        if end > first:
            *before, heading = _SENTENCE_END.split(lines[start])
            entries = [_ENTRY.sub("", line) for line in lines[first:end]]
            block = _Block(lines[start:end], heading, entries, before, [])
        else:
            block = _on_one_line(lines[start])
        yield block
        start += len(block.lines)


def _on_one_line(line: str) -> _Block:
    opening, _, rest = line.partition(": ")
    *before, heading = _SENTENCE_END.split(opening)
    listing, *after = _SENTENCE_END.split(rest)
    parting = _BAR if _BAR.search(listing) else _COMMA
    entries = parting.split(listing.rstrip(". "))
    return _Block([line], heading, entries if len(entries) > 1 else [], before, after)


def _without_list(block: _Block, is_offer: bool) -> list[str]:
    """A heading may hold a wish: "Pick comedies from these". A bare label would only mislead."""
    is_label = not is_offer and len(block.heading.split()) <= _WORDS_OF_A_LABEL
    heading = [] if is_label else [block.heading.rstrip(":. ") + "."]
    sentences = [*block.before, *heading, *block.after]
    return [" ".join(sentences)] if sentences else []
