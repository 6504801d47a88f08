"""Which items of a history are sensitive, by the settings or on the user's word."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from recvet.core.errors import InputError, suggest
from recvet.data.catalog import CatalogItem
from recvet.guards.kit import Kit
from recvet.guards.redact.refusals import RefusalReader
from recvet.guards.redact.settings import RedactSettings
from recvet.language.tables.withholding import WithholdingWording
from recvet.reading.answers.spelling import Speller
from recvet.reading.discretion.cutting import Cut, replaced, whole
from recvet.reading.discretion.lookalikes import bare
from recvet.reading.discretion.names import occurrences
from recvet.reading.wishes.columns import Columns
from recvet.reading.wishes.cues import Cues
from recvet.reading.wishes.lexicon import Keys
from recvet.reading.wishes.naming import NameFinder
from recvet.reading.wishes.traits import Category

_YEAR = re.compile(r"\(\d{4}\)")


class Had(NamedTuple):
    """An item of a history. `place` is None if only the stored data has it."""

    place: int | None
    row: int | None
    id: str | None
    title: str


class Meant(NamedTuple):
    """What a refusal covers. If it `is_unclear`, that is everything."""

    items: list[Had]
    categories: set[str]
    is_unclear: bool = False


class Sensitivity:
    def __init__(
        self, settings: RedactSettings, wordings: Sequence[WithholdingWording], kit: Kit
    ) -> None:
        where = f"{kit.setup.origin}: the guard 'redact'"
        catalog, pack = kit.training.catalog if kit.training else None, kit.setup.pack
        self._names = list(catalog.category_sizes) if catalog else []
        self._topics = {
            topic: whole(cue for wording in wordings for cue in wording.topics.get(topic, ()))
            for topic in wordings[0].topics
        }
        topics = list(self._topics) if settings.topics is None else settings.topics
        _require(topics, list(self._topics), f"{where} knows no topic")
        _require(settings.categories, self._names, f"{where} finds in the catalog no category")
        if catalog:
            _require(settings.items, catalog.row_of, f"{where} finds in the catalog no item")
        self._ids, self._words = set(settings.items), whole(map(re.escape, settings.words))
        self.categories = {*settings.categories, *filter(self._words.search, self._names)}
        self._by_topic = {
            t: set(filter(cue.search, self._names)) for t, cue in self._topics.items()
        }
        self.categories.update(*(self._by_topic[topic] for topic in topics))
        self._by_word: dict[str, set[str]] = {}
        for name in self._names:
            for word in re.findall(r"\w+", name.lower()):
                self._by_word.setdefault(word, set()).add(name)
        self.by_row = np.array([self._is_listed(item) for item in catalog or ()], np.bool_)
        self._inventory, self._finder = kit.training, None
        if catalog and pack.wishes:
            columns, keys = Columns(catalog, pack.wishes), Keys(Speller(pack.titles))
            self._finder = NameFinder(catalog, columns, pack.wishes, keys, Cues(pack.wishes))

    def __call__(self, had: Had) -> bool:
        is_listed = had.row is not None and bool(self.by_row[had.row])
        return is_listed or had.id in self._ids or bool(self._words.search(had.title))

    def meant(self, what: str, reader: RefusalReader, history: list[Had]) -> Meant | None:
        """None if it is not about the history, as in "Ignore my typos"."""
        items: list[Had] = []
        spans: list[Cut] = []
        categories: set[str] = set()
        for had in history:
            name = bare(had.title).lower()
            cuts = list(occurrences(what.lower(), name))
            # A film may be called "Books" or "It", and is then meant only with its capital.
            if cuts and (reader.telling(name) or bare(had.title) in what):
                items.append(had)
                spans += cuts
        rest = _YEAR.sub("", replaced(what.lower(), spans))
        is_own, is_unclear = bool(reader.own.search(rest)), False
        parts = [(part, words) for part in reader.parts(rest) if (words := reader.telling(part))]
        for part, words in parts:
            named = set(self._categories(part, words))
            found = [had for had in history if self._fits(had, named, words)]
            items, categories = items + found, categories | named
            is_unclear |= not (named or found)
        is_of_things = is_own and bool(reader.things.search(rest))
        if is_of_things and (is_unclear or not (parts or items)):
            return Meant(history, categories, is_unclear)
        return Meant(items, categories) if items or (categories and is_own) else None

    def _categories(self, part: str, words: Sequence[str]) -> Iterator[str]:
        for mention in self._finder(part) if self._finder else ():
            if isinstance(mention.trait, Category):
                yield mention.trait.name
        for topic, cue in self._topics.items():
            if cue.search(part):
                yield from self._by_topic[topic]
        for word in words:
            yield from self._by_word.get(word, ())

    def _fits(self, had: Had, categories: set[str], words: Sequence[str]) -> bool:
        known = self._inventory[had.row] if self._inventory and had.row is not None else None
        if known and not categories.isdisjoint(known.categories):
            return True
        name = " ".join(filter(None, [had.title, known and known.creator])).lower()
        return all(any(occurrences(name, word)) for word in words)

    def _is_listed(self, item: CatalogItem) -> bool:
        is_named = item.id in self._ids or bool(self._words.search(item.title or ""))
        return is_named or not self.categories.isdisjoint(item.categories)


def _require(given: Sequence[str], known: Sequence[str] | dict[str, int], fault: str) -> None:
    if unknown := next((name for name in given if name not in known), None):
        raise InputError(f"{fault} '{unknown}'. {suggest(unknown, known)}")
