"""From one entry of a list to the slot that it fills."""

import re
from functools import cached_property, lru_cache

from recvet.core.observations import Slot
from recvet.data.catalog import Catalog, CatalogItem
from recvet.language.pack import Pack
from recvet.reading.linker import Linker
from recvet.reading.mentions import Entry, EntryParser, Mention
from recvet.reading.spelling import Speller
from recvet.reading.talk import Talk

_REMEMBERED_ENTRIES = 2**18
_TEXT_KEY = "\x00"
"""Opens the key of a title outside the catalog, so that "300" is never taken for the id 300."""


class Resolver:
    def __init__(self, catalog: Catalog | None, pack: Pack, talk: Talk, domain: str) -> None:
        self._catalog, self._pack, self._domain = catalog, pack, domain
        self._speller = Speller(pack.titles)
        self.parser = EntryParser(pack, talk)
        self.from_entry = lru_cache(_REMEMBERED_ENTRIES)(self._from_entry)

    def key_of(self, title: str) -> str:
        """The key of a title, without a catalog."""
        return self._unlinked(self.parser.parse(title).title).key

    def from_id(self, item_id: str) -> Slot | None:
        if self._catalog is None or item_id not in self._catalog:
            return None
        return Slot(self._catalog[item_id].title or item_id, item_id, item_id)

    def is_known(self, entry: str) -> bool:
        """Whether the whole entry, but for a year, is a catalog title."""
        if self._linker is None:
            return False
        title = re.sub(r"\s*\(\d{4}\)$", "", entry)
        return bool(self._linker.named(title, None))

    @cached_property
    def _linker(self) -> Linker | None:
        # Built on first use: a target that answers in ids never needs it.
        if self._catalog is None:
            return None
        return Linker(self._catalog, self._speller, self._pack.titles)

    def _from_entry(self, text: str, credited: bool = False, dashed: bool = False) -> Slot:
        """`credited` and `dashed` say that most of the list's entries have a "by" or a dash."""
        entry = self.parser.parse(text, credited=credited)
        if self._linker is None:
            return self._unlinked(entry.title)
        for find in (self._linker.named, self._linker.resembling):
            for mention in self._readings(entry):
                items = find(mention.title, mention.year)
                if items := self._confirmed(mention, items, dashed):
                    return self._linked(mention, items)
        for mention in self._readings(entry):
            items = self._linker.of_any_year(mention.title) if mention.year else []
            if _is_misdated(mention, items) and self._confirmed(mention, items, dashed):
                return self._linked(mention, items)
        return self._unlinked(entry.title)

    def _readings(self, entry: Entry) -> tuple[Mention, ...]:
        # "Fargo (TV series)" is not the film.
        is_other = entry.other_kind and self._domain == "movies"
        return entry.readings[:1] if is_other else entry.readings

    def _confirmed(
        self, mention: Mention, items: list[CatalogItem], dashed: bool
    ) -> list[CatalogItem]:
        """The items that fit what was cut off the title."""
        if not items or not mention.aside:
            return items
        aside = set(self._speller.words(mention.aside))
        if by_creator := [item for item in items if self._credits(aside, item)]:
            return by_creator
        if mention.doubtful:
            follows_dash = mention.aside[0] in "-–—|"
            return items if (dashed and follows_dash) or self._are_facts(mention.aside) else []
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
        return words - {"-", "–", ":", ","} <= self._category_words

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
