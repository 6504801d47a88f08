"""Lifting the history and the candidates that an app has written into its prompt.

As mere words, candidates would bind nothing. Worse, `constraints` would take them for titles that
the user has named, and leave them out.
"""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from recvet.core.messages import Answer, Candidate, HistoryItem, Message, Request, User
from recvet.core.observations import Slot
from recvet.guards.kit import Kit
from recvet.language.serving import ServingWording
from recvet.wishes.cues import any_of, compiled

_ENTRY = re.compile(r"\s{0,8}(?:[-*•]|\d{1,4}[.)]) +(.*)")
_SENTENCE_END = re.compile(r"(?<=[a-zäöüß)]{2}[.!?]) ")
# Not the comma of "Matrix, The".
_COMMA = re.compile(r", (?!(?:The|An?|Der|Die|Das)(?: \(|,|$))")
_BEFORE_A_DESCRIPTION = re.compile(r"(?:[\s\"'*”]|\(\d{4}\)|\[[^\]]*\])*[-–—:|]?\s*")
_LONGEST_HEADING = 200
_LONGEST_TITLE = 300


@dataclass
class Lists:
    messages: list[Message]
    history: list[HistoryItem] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)


class _Block(NamedTuple):
    """A heading and its entries. `around` is what else its `length` lines say."""

    heading: str
    entries: list[str]
    length: int
    around: str


class ListLifter:
    def __init__(self, wording: ServingWording, kit: Kit) -> None:
        self._kit = kit
        self._offers, self._tells_history, self._refuses = (
            compiled(any_of(cues)).search
            for cues in (wording.candidates, wording.history, wording.refusals)
        )
        number = r"(\d{1,2}(?:\.\d{1,2})?)"
        self._rating = compiled(any_of(cue.replace("<n>", number) for cue in wording.rating))
        past = Request(k=1, user=User(history=[HistoryItem(id="1", title="Title")]))
        self._model_reads_history = kit.model.tells_apart(past, Request(k=1))

    def lift(self, messages: list[Message]) -> Lists:
        """A list leaves the words only if the target's prompt shows it in its own place."""
        lists = Lists([])
        for message in messages:
            if message.role != "assistant":
                message = Message(role=message.role, content=self._lift(message.content, lists))
            lists.messages.append(message)
        return lists

    def _lift(self, text: str, lists: Lists) -> str:
        lines, kept, offered = text.split("\n"), [], Lists([], lists.history)
        while lines:
            block = _block_at_start(lines)
            is_moved = bool(block.entries) and self._take(block, offered)
            kept += filter(None, [block.around]) if is_moved else lines[: block.length]
            del lines[: block.length]
        # A later turn's offer replaces an earlier one.
        lists.candidates = offered.candidates or lists.candidates
        return "\n".join(kept)

    def _take(self, block: _Block, lists: Lists) -> bool:
        """Whether the list may now go from the words."""
        is_offer = self._offers(block.heading)
        if not (is_offer or self._tells_history(block.heading)) or self._refuses(block.heading):
            return False
        slots = list(map(self._slot, block.entries))
        # Else these are rules, or anything but items.
        if sum(slot.id is not None for slot in slots) <= len(slots) / 2:
            return False
        if is_offer:
            lists.candidates += map(self._candidate, slots, block.entries)
            return self._kit.model_reads_candidates
        lists.history += map(self._past_item, slots, block.entries)
        return self._model_reads_history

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


def _block_at_start(lines: list[str]) -> _Block:
    """A line with list entries below it, or with several after a colon."""
    gap = 2 if lines[1:2] == [""] else 1
    below = [found[1] for found in takewhile(bool, map(_ENTRY.match, lines[gap:])) if found]
    if below:
        *before, heading = _SENTENCE_END.split(lines[0])
        return _Block(heading[-_LONGEST_HEADING:], below, gap + len(below), " ".join(before))
    opening, _, rest = lines[0].partition(": ")
    *before, heading = _SENTENCE_END.split(opening)
    listing, *after = _SENTENCE_END.split(rest)
    listing = listing.rstrip(". ")
    entries = re.split(r" ?[;|] ?", listing) if {";", "|"} & set(listing) else _COMMA.split(listing)
    entries = entries if len(entries) > 1 else []
    return _Block(heading[-_LONGEST_HEADING:], entries, 1, " ".join([*before, *after]))
