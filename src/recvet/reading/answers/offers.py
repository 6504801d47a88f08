"""Recognising the candidates that a request offered, under the titles that it gave them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from recvet.core.messages import Candidate
from recvet.core.observations import Slot
from recvet.reading.answers.index import BRACKET
from recvet.reading.answers.mentions import year_in
from recvet.reading.answers.resolver import Resolver

_BRACKET_START = re.compile(r"\s+(?=[(\[])")
_YEAR = re.compile(r" ?\(\d{4}\)")
_ASIDE_START = re.compile(r"[:,(\[–—|-]|by ")
_MARKS = ' *_`"“”„«»《》'
_YEARS_OFF = 2
_REMEMBERED_CANDIDATES = 2**16


class Offer(NamedTuple):
    """`names` go from the offered title down to the plain one, losing a bracket at a time.

    `keys` are their spellings with the leading article, and `bare_keys` without.
    """

    slot: Slot
    names: tuple[str, ...]
    keys: frozenset[str]
    bare_keys: frozenset[str]
    year: int | None
    categories: str
    description: str


class _Copy(NamedTuple):
    """An entry that opens with a candidate's name. A whole one adds only what the prompt did."""

    offer: Offer
    length: int
    is_full_title: bool
    is_whole: bool


class Offers:
    def __init__(self, offers: Sequence[Offer], resolver: Resolver) -> None:
        self._offers, self._resolver = offers, resolver
        self._ids = {offer.slot.id for offer in offers}
        self._by_initial: dict[str, list[Offer]] = {}
        for offer in offers:
            if offer.names:
                self._by_initial.setdefault(offer.names[-1][0], []).append(offer)

    def is_copy(self, entry: str) -> bool:
        """Whether the entry is a candidate as the prompt listed it, and nothing more."""
        return any(copy.is_whole for copy in self._copies(entry))

    def opens(self, entry: str) -> bool:
        return bool(self._copies(entry))

    def settle(self, entry: str, slot: Slot) -> Slot:
        """The candidate that an entry means, or else `slot`, which is how it reads by itself."""
        slot = prefer(slot, self._ids)
        meant = self._copied(entry) or self._named(entry, slot)
        if not meant or any(offer.slot.key == slot.key for offer in meant):
            return slot
        ids = tuple(dict.fromkeys(offer.slot.id for offer in meant if offer.slot.id))
        first = meant[0].slot
        return first._replace(rivals=ids) if first.id and len(ids) > 1 else first

    def _copied(self, entry: str) -> list[Offer]:
        copies = self._copies(entry)
        if not any(copy.is_whole for copy in copies) and self._resolver.is_known(entry):
            return []  # "Shirt (red) (XL)" is an item of its own.
        best = max((copy[1:] for copy in copies), default=None)
        return [copy.offer for copy in copies if copy[1:] == best]

    def _copies(self, entry: str) -> list[_Copy]:
        text = entry.lstrip(_MARKS).casefold()
        return [
            copy
            for offer in self._by_initial.get(text[:1], ())
            if text.startswith(offer.names[-1])
            if (copy := _as_copy(text, offer))
        ]

    def _named(self, entry: str, slot: Slot) -> list[Offer]:
        """The candidates with the entry's title, spelling aside."""
        key, bare_key = self._resolver.spellings(slot.title)
        named = [offer for offer in self._offers if key in offer.keys]
        if not named and slot.id is None:
            named = [offer for offer in self._offers if bare_key in offer.bare_keys]
        if not named or any(offer.slot.key == slot.key for offer in named):
            return []
        if slot.id is not None:
            # The catalog knew these by the same title, and a year or a creator ruled them out.
            namesakes = {item.id for item in self._resolver.named(slot.title)}
            named = [offer for offer in named if offer.slot.id not in namesakes]
        year = year_in(entry)
        near = [offer for offer in named if _years_apart(year, offer.year) <= _YEARS_OFF]
        return [offer for offer in near if offer.year == year] or near


class OfferMaker:
    """Works out each candidate once: the same ones are offered again and again."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._offer = lru_cache(_REMEMBERED_CANDIDATES)(self._make)

    def offers(self, candidates: Sequence[Candidate]) -> Offers:
        offers = [
            self._offer(one.id, one.title, one.year, ", ".join(one.categories), one.description)
            for one in candidates
        ]
        return Offers(offers, self._resolver)

    def _make(
        self,
        item_id: str | None,
        title: str | None,
        year: int | None,
        categories: str,
        description: str | None,
    ) -> Offer:
        names = _names(" ".join((title or "").split()))
        spellings = [self._resolver.spellings(_YEAR.sub("", name)) for name in names]
        return Offer(
            self._resolver.from_item(item_id, title, year),
            tuple(filter(None, (name.lstrip(_MARKS).casefold() for name in names))),
            frozenset(key for key, _ in spellings),
            frozenset(bare_key for _, bare_key in spellings),
            year or year_in(title or ""),
            f"[{categories}]".casefold(),
            " ".join((description or "").casefold().split()),
        )


def prefer(slot: Slot, ids: set[str | None]) -> Slot:
    """Narrow an ambiguous title down to those of `ids` that it may mean."""
    fitting = [rival for rival in slot.rivals if rival in ids]
    if not fitting:
        return slot
    return slot._replace(
        key=fitting[0], id=fitting[0], rivals=tuple(fitting) if fitting[1:] else ()
    )


def _names(title: str) -> list[str]:
    names = [title] if title else []
    for gap in reversed(list(_BRACKET_START.finditer(title))):
        # Twice, since a padding may have brackets of its own.
        if not BRACKET.sub("", BRACKET.sub("", title[gap.start() :])):
            names.append(title[: gap.start()])
    return names


def _as_copy(text: str, offer: Offer) -> _Copy | None:
    name = next(name for name in offer.names if text.startswith(name))
    rest = after_name = text.removeprefix(name).lstrip(_MARKS)
    for appended in (f"({offer.year})", offer.categories):
        rest = rest.removeprefix(appended).lstrip(_MARKS)
    said = rest.removeprefix(":").strip(_MARKS + ".…")
    is_described = rest.startswith(":") and offer.description.startswith(said)
    is_whole = rest in ("", ".") or is_described
    # Only a bracket shows that the title is over: "Alien: Covenant" is not "Alien".
    is_closed = name.endswith((")", "]")) or rest != after_name
    is_redated = offer.year is not None and _YEAR.match(rest)
    if is_whole or (is_closed and _ASIDE_START.match(rest) and not is_redated):
        return _Copy(offer, len(text) - len(rest), name == offer.names[0], is_whole)
    return None


def _years_apart(one: int | None, other: int | None) -> int:
    return 0 if one is None or other is None else abs(one - other)
