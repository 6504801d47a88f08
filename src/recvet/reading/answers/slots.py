"""From the entries or fields of one list to its slots."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress
from typing import cast

from recvet.core.observations import Slot
from recvet.reading.answers.confidence import Claim, ConfidenceReader, Stated, probabilities
from recvet.reading.answers.offers import Offers, prefer
from recvet.reading.answers.resolver import Resolver
from recvet.reading.answers.structured import Field
from recvet.reading.answers.talk import Talk

_AROUND_ID = " *`\"'.,"
_FEW_ENTRIES = 3
_REMEMBERED_ENTRIES = 2**18
_LIKE_AN_ID = re.compile(r"[^\s\d]*\d\S*")


class SlotFiller:
    """`offers` holds the request's candidates, if it had any."""

    def __init__(
        self,
        resolver: Resolver,
        talk: Talk,
        confidence: ConfidenceReader,
        offers: Offers | None = None,
    ) -> None:
        self._resolver, self._talk = resolver, talk
        self._confidence, self._offers = confidence, offers

    def is_known(self, entry: str) -> bool:
        """Whether the whole entry names a catalog item or a candidate."""
        entry = self._claim(entry).entry
        return self._resolver.is_known(entry) or bool(self._offers and self._offers.is_copy(entry))

    def is_evident(self, entry: str) -> bool:
        entry = self._claim(entry).entry
        return self._is_offered(entry) or self._resolver.is_evident(entry)

    def are_ids(self, entries: Sequence[str]) -> bool:
        """Whether a list names its items by id, and not by titles that look so, as "300" does."""
        ids = 0
        for entry in entries:
            name = entry.strip(_AROUND_ID)
            if self._resolver.from_id(name):
                ids += 1
            elif not _LIKE_AN_ID.fullmatch(name):
                return False
        titles = [entry for entry in entries if self.is_known(entry)]
        # An id that spells its own item's title speaks for neither reading.
        rivals = sum(self._resolver.from_entry(title).id != title for title in titles)
        return ids > max(len(entries) / 2, len(titles)) and rivals <= ids / 2

    def from_entries(
        self, entries: list[str], details: Mapping[int, list[str]] | None = None
    ) -> list[Slot]:
        """`details` holds the lines under an entry, by its place in `entries`."""
        if not details and (slots := self._of_bare_titles(entries)):
            return slots
        claims = self._claims(entries, details or {})
        said = list(entries)
        for place, lines in (details or {}).items():
            said[place] = "\n".join([entries[place], *lines])
        alone, is_remark = len(claims) == 1, self._talk.is_remark
        kept = [not is_remark(c.entry, alone) or self._is_item(c.entry) for c in claims]
        claims = list(compress(claims, kept))
        slots = self._resolved([claim.entry for claim in claims])
        slots = _with_words(slots, [claim.confidence for claim in claims], compress(said, kept))
        return _titled(slots)

    def from_written(self, fields: list[Field]) -> list[Slot]:
        """The items of a model's JSON or table, where "id" is as likely to be the rank."""
        fields = [self._without_claim(field) for field in fields]
        fields = [
            field
            for field in fields
            if not (field.title and self._talk.is_remark(field.title, len(fields) == 1))
            or self._is_item(field.title)
        ]
        bare_are_ids = self._bare_are_ids(fields)
        slots = [self._from_field(f, bare_are_ids and f.title == f.id) for f in fields]
        return _with_words(slots, [f.confidence for f in fields], (f.said for f in fields))

    def from_served(self, fields: list[Field]) -> list[Slot]:
        """The items of a service, which knows its ids."""
        bare_are_ids = self._bare_are_ids(fields)
        # If none is in the catalog, they are ranks or another system's ids.
        uses_our_ids = any(
            f.id and self._resolver.from_id(f.id) for f in fields if f.title != f.id or bare_are_ids
        )
        slots = [
            self._from_own_id(field.id, field.title)
            if uses_our_ids and field.id and field.title != field.id
            else self._from_field(field, bare_are_ids or field.title != field.id)
            for field in fields
        ]
        return _with_words(slots, [f.confidence for f in fields], (f.said for f in fields))

    def _of_bare_titles(self, entries: list[str]) -> list[Slot] | None:
        """Most lists are so. Their entries can be read one by one, with no look at the others."""
        if self._offers or len(entries) < 2:
            return None
        slots = list(map(self._bare, entries))
        if all(slots):
            return cast(list[Slot], slots)
        # A few credits, dashes or numbers set no style for the list.
        others = [entry for entry, slot in zip(entries, slots, strict=True) if slot is None]
        if len(others) > len(entries) / 2 or any(map(self._is_more_than_an_item, others)):
            return None
        read = self._resolver.from_entry
        return _titled(slot or read(entry) for entry, slot in zip(entries, slots, strict=True))

    @cached_property
    def _bare(self) -> Callable[[str], Slot | None]:
        """The slot of an entry that is a title and nothing else."""

        def bare(entry: str) -> Slot | None:
            name = entry.strip(_AROUND_ID)
            may_be_id = self._resolver.from_id(name) or _LIKE_AN_ID.fullmatch(name)
            if may_be_id or self._resolver.has_aside(entry) or self._is_more_than_an_item(entry):
                return None
            return next(iter(_titled([self._resolver.from_entry(entry)])), None)

        return lru_cache(_REMEMBERED_ENTRIES)(bare)

    def _is_more_than_an_item(self, entry: str) -> bool:
        return bool(self._confidence.split(entry).confidence) or self._talk.is_remark(entry, False)

    def _claims(self, entries: list[str], details: Mapping[int, list[str]]) -> list[Claim]:
        claims = list(map(self._claim if self._offers else self._confidence.split, entries))
        stated = [claim for claim in claims if claim.confidence]
        if len(stated) == 1 and stated[0].doubtful and len(claims) > _FEW_ENTRIES:
            claims = [Claim(entry) for entry in entries]
        for place, lines in details.items():
            if below := self._confidence.in_details(lines):
                claims[place] = Claim(claims[place].entry, below)
        return claims

    def _claim(self, entry: str) -> Claim:
        claim = self._confidence.split(entry)
        is_title = claim.confidence and self._offers and self._offers.is_copy(entry)
        return Claim(entry) if is_title else claim

    def _without_claim(self, field: Field) -> Field:
        title, stated, _ = self._claim(field.title or "")
        if stated is None:
            return field
        item_id = title if field.id == field.title else field.id
        return field._replace(title=title, id=item_id, confidence=field.confidence or stated)

    def _is_offered(self, entry: str) -> bool:
        return self._offers is not None and self._offers.opens(entry)

    def _is_item(self, entry: str) -> bool:
        """Such an entry is kept even if it reads like a remark."""
        return self._resolver.is_known(entry) or self._is_offered(entry)

    def _resolved(self, entries: list[str]) -> list[Slot]:
        if self.are_ids(entries):
            return [self._from_own_id(entry.strip(_AROUND_ID)) for entry in entries]
        style = self._resolver.style_of(entries)
        slots = [self._resolver.from_entry(entry, style) for entry in entries]
        return list(map(self._offers.settle, entries, slots)) if self._offers else slots

    def _bare_are_ids(self, fields: list[Field]) -> bool:
        """The string "300" may be an id or a title. The other strings of the list tell which."""
        bare = [field.title for field in fields if field.title and field.title == field.id]
        ids = sum(self._resolver.from_id(name) is not None for name in bare)
        return ids == len(bare) or ids > sum(map(self.is_known, bare))

    def _from_own_id(self, item_id: str, title: str | None = None) -> Slot:
        slot = self._resolver.from_id(item_id)
        return slot or Slot(title or item_id, self._resolver.key_of(item_id))

    def _from_field(self, field: Field, id_first: bool) -> Slot:
        by_id = None if field.id is None else self._resolver.from_id(field.id)
        if not field.title or (by_id and id_first):
            return self._from_own_id(field.id or "")
        entry = f"{field.title} ({field.year})" if field.year else field.title
        slot = prefer(self._resolver.from_entry(entry, creator=field.creator), {field.id})
        if self._offers:
            slot = self._offers.settle(
                f"{entry} by {field.creator}" if field.creator else entry, slot
            )
        return by_id if by_id and slot.id is None and field.title == field.id else slot


def _titled(slots: Iterable[Slot]) -> list[Slot]:
    return [slot for slot in slots if slot.title.strip(". …")]


def _with_words(slots: list[Slot], stated: list[Stated | None], said: Iterable[str]) -> list[Slot]:
    shares = probabilities(stated) if any(stated) else [None] * len(slots)
    return [
        slot if share is None and slot.said == words else Slot(*slot[:4], share, words)
        for slot, share, words in zip(slots, shares, said, strict=True)
    ]
