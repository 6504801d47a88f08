"""From one entry of a list to the slot that it fills."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import Literal

from recvet.core.observations import Slot
from recvet.data.catalog import Catalog, CatalogItem, labelled
from recvet.language.pack import Pack
from recvet.reading.answers.cuts import DASH, Mention, Style
from recvet.reading.answers.linker import Linker
from recvet.reading.answers.mentions import Entry, EntryParser
from recvet.reading.answers.spelling import Speller
from recvet.reading.answers.talk import Talk, opening

_REMEMBERED_ENTRIES = 2**18
_MOST = 0.6
_FINAL_YEAR = re.compile(r" ?\(\d{4}\)$")
_PLAIN = Style()
_TEXT_KEY = "\x00"
"""Opens the key of a title outside the catalog, so that "300" is never taken for the id 300."""


class Resolver:
    def __init__(self, catalog: Catalog | None, pack: Pack, talk: Talk, domain: str) -> None:
        self._catalog, self._pack, self._domain = catalog, pack, domain
        self._speller = Speller(pack.titles)
        self._talk = talk
        self._parser = EntryParser(pack, talk, self._speller)
        self.from_entry = lru_cache(_REMEMBERED_ENTRIES)(self._from_entry)
        self.has_aside = self._parser.cutter.has_aside
        self.spellings = self._speller.keys
        self._has_credit = lru_cache(_REMEMBERED_ENTRIES)(self._parser.cutter.has_credit)
        self._between_dashes = lru_cache(_REMEMBERED_ENTRIES)(DASH.split)
        self.is_known = lru_cache(_REMEMBERED_ENTRIES)(self._is_known)
        self.is_evident = lru_cache(_REMEMBERED_ENTRIES)(self._is_evident)

    def key_of(self, title: str) -> str:
        """The key of a title, without a catalog."""
        return self._unlinked(self._parser.parse(title).title).key

    def from_id(self, item_id: str) -> Slot | None:
        if self._catalog is None or item_id not in self._catalog:
            return None
        return Slot(self._catalog[item_id].title or item_id, item_id, item_id)

    def from_item(self, item_id: str | None, title: str | None, year: int | None) -> Slot:
        """The slot of a candidate, or of an item in a history."""
        if item_id is not None and (slot := self.from_id(item_id)):
            return slot
        if not title:
            return Slot(item_id or "", self.key_of(item_id or ""))
        dated = self.from_entry(labelled(title, year))
        return dated if dated.id else self.from_entry(title)

    def named(self, entry: str) -> list[CatalogItem]:
        """The items whose title is the whole entry, but for a year."""
        if self._linker is None:
            return []
        return self._linker.named(_FINAL_YEAR.sub("", entry), None)

    def titles_like(self, entry: str) -> list[str]:
        return [item.label for item in self.named(entry)]

    def _is_known(self, entry: str) -> bool:
        return bool(self.named(entry))

    def _is_evident(self, entry: str) -> bool:
        """Whether an entry surely opens with a title, and not with a reason or a section's name."""
        if self._talk.is_detail(entry):
            return False
        parsed = self._parser.parse(entry, Style(credited=True))
        if self._talk.title_label.match(entry) or self.is_known(parsed.title):
            return True
        if self._talk.lower_case_words(parsed.title) or self._talk.mention.match(entry):
            return False
        is_dated = any(mention.year for mention in parsed.readings)
        is_set_apart = re.match(r"""["“„«《]|[*_][^*_]+[*_](?!:)""", entry)
        is_credited = entry.startswith(f"{parsed.title} by ") and not parsed.title.endswith("ed")
        return bool(is_dated or is_set_apart or is_credited or self.is_known(opening(entry)))

    def style_of(self, entries: list[str]) -> Style:
        enough = _MOST * len(entries)
        credited = sum(map(self._has_credit, entries)) > enough
        dashed = [parts for parts in map(self._between_dashes, entries) if len(parts) > 1]
        if len(dashed) < 2 or len(dashed) <= enough:
            return Style(credited)
        dashes = Counter(len(parts) - 1 for parts in dashed).most_common(1)[0][0]
        lefts, rights = [parts[0] for parts in dashed], [parts[-1] for parts in dashed]
        return Style(credited, dashes, self._title_side(lefts, rights))

    def _title_side(self, lefts: list[str], rights: list[str]) -> Literal["left", "right"] | None:
        """Whether a list goes "Title - Artist" or "Artist - Title"."""
        known_left, known_right = (sum(map(self.is_known, side)) for side in (lefts, rights))
        if known_right > max(known_left, _MOST * len(rights)):
            return "right"
        if known_left > max(known_right, _MOST * len(lefts)):
            return "left"
        # Artists recur, and titles do not. Elsewhere, what recurs may be a franchise.
        distinct_left, distinct_right = len(set(lefts)), len(set(rights))
        if distinct_left < distinct_right:
            are_reasons = any(map(self._talk.is_description, rights)) and distinct_left > 1
            is_artist = distinct_left <= _MOST * distinct_right and not are_reasons
            return "right" if is_artist and self._domain in ("music", "books") else None
        # Songs are written either way round.
        is_open = distinct_left == distinct_right and self._domain == "music"
        return None if is_open else "left"

    @cached_property
    def _linker(self) -> Linker | None:
        # Built on first use: a target that answers in ids never needs it.
        if self._catalog is None:
            return None
        return Linker(self._catalog, self._speller, self._pack.titles)

    def _from_entry(self, text: str, style: Style = _PLAIN, creator: str | None = None) -> Slot:
        """`creator` is what a table or JSON gives in a field of its own."""
        return self._slot_of(self._parser.parse(text, style), creator)._replace(said=text)

    def _slot_of(self, entry: Entry, creator: str | None) -> Slot:
        if self._linker is None:
            return self._unlinked(entry.title)
        for find in (self._linker.named, self._linker.resembling):
            for mention in self._readings(entry):
                items = find(mention.title, mention.year)
                if items := self._confirmed(mention, items, creator):
                    return self._linked(mention, items)
        for mention in self._readings(entry):
            items = self._linker.of_any_year(mention.title) if mention.year else []
            if _is_misdated(mention, items) and self._confirmed(mention, items, creator):
                return self._linked(mention, items)
        return self._unlinked(entry.title)

    def _readings(self, entry: Entry) -> tuple[Mention, ...]:
        # "Fargo (TV series)" is not the film.
        is_other = entry.other_kind and self._domain == "movies"
        return entry.readings[:1] if is_other else entry.readings

    def _confirmed(
        self, mention: Mention, items: list[CatalogItem], creator: str | None
    ) -> list[CatalogItem]:
        """The items that fit what was cut off the title."""
        if not items or not (mention.aside or creator):
            return items
        aside = set(self._speller.words(f"{mention.aside} {creator or ''}"))
        if by_creator := [item for item in items if self._credits(aside, item)]:
            return by_creator
        if mention.doubtful:
            return items if self._are_facts(mention.aside) else []
        if mention.aside.startswith("(") and self._linker is not None:
            variants = self._linker.index.variants
            return [item for item in items if item.id not in variants or len(items) == 1]
        return items

    def _credits(self, aside: set[str], item: CatalogItem) -> bool:
        names = (self._speller.words(name) for name in re.split("[,|;&]", item.creator or ""))
        return any(name and name[-1] in aside for name in names)

    def _are_facts(self, aside: str) -> bool:
        """Whether the aside holds only categories or a price, as in "- Action|Sci-Fi"."""
        words = set(self._speller.words(re.sub(r"[$€£]\s?[\d.,]+|[\d.,]+\s?(?:€|EUR)", "", aside)))
        return words <= self._category_words

    @cached_property
    def _category_words(self) -> set[str]:
        categories = self._catalog.category_sizes if self._catalog else {}
        return {word for name in categories for word in self._speller.words(name)}

    def _linked(self, mention: Mention, items: list[CatalogItem]) -> Slot:
        # Without other signs, the best-known of several is the one most likely meant.
        ranked = sorted(items, key=lambda item: (-item.popularity, item.year or 0, item.id))
        if mention.year is not None:
            written = [item for item in ranked if item.label == f"{mention.title} ({mention.year})"]
            ranked = written or ranked
        rivals = tuple(item.id for item in ranked) if len(ranked) > 1 else ()
        return Slot(mention.title, ranked[0].id, ranked[0].id, rivals)

    def _unlinked(self, title: str) -> Slot:
        return Slot(title, _TEXT_KEY + self._speller.keys(title)[1])


def _is_misdated(mention: Mention, items: list[CatalogItem]) -> bool:
    """Whether a title with the wrong year is more likely a slip than a remake.

    Models often misdate what they name. But one short title serves many works, and remakes come
    decades apart.
    """
    if len(items) != 1 or items[0].year is None or mention.year is None:
        return False
    return abs(items[0].year - mention.year) <= (15 if len(mention.title.split()) > 2 else 3)
