"""Holding what an answer states of its items against the catalog."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from recvet.checks.base import Scope
from recvet.core.observations import Observation, Slot
from recvet.data.catalog import CatalogItem
from recvet.reading.answers.facts import Fact, FactReader, Kind
from recvet.reading.answers.spelling import Speller

Status = Literal["supported", "unverifiable", "contradicted"]

_MILDEST_FIRST: tuple[Status, ...] = ("supported", "unverifiable", "contradicted")
_YEARS_OFF = 1
_REMEMBERED_ENTRIES = 2**17
_SAME_NAME = 80
_BETWEEN_NAMES = re.compile(r"[,|;&/]| and | und ")
_SUFFIXES = {"jr", "sr", "brothers", "sisters"}


class Claim(NamedTuple):
    """`known` is what the catalog has instead."""

    kind: Kind
    stated: str
    status: Status
    known: str = ""


class Entry(NamedTuple):
    """`is_identified` says that the catalog has the item, if perhaps under another year."""

    claims: tuple[Claim, ...]
    is_identified: bool


class Verifier:
    def __init__(self, scope: Scope) -> None:
        assert scope.catalog is not None
        assert scope.pack.factuality is not None
        self._scope, self._catalog = scope, scope.catalog
        self._words = Speller(scope.pack.titles).words
        genres = scope.pack.factuality.genres
        self._canonical = {name: group[0] for group in genres.same for name in group}
        self._kindred = [set(map(self._genre, group)) for group in genres.kindred]
        self._broad = set(map(self._genre, genres.broad))
        used = set(map(self._genre, self._catalog.category_sizes))
        vocabulary = used | {name for name in self._canonical if self._genre(name) in used}
        self._facts = FactReader(scope.pack.factuality, scope.domain, vocabulary, self._is_creator)
        self._entry = lru_cache(_REMEMBERED_ENTRIES)(self._read_entry)

    def entries(self, answer: Observation) -> list[Entry]:
        """One for each of the first K slots."""
        served = answer.answer.items or ()
        by_id = (i.id and (i.id != i.title or i.id in self._catalog) for i in served)
        if served and all(by_id) and not any(item.explanation for item in served):
            # Titles that were looked up by their ids are names, and no statements.
            return [Entry((), slot.id is not None) for slot in answer.top]
        entries = list(map(self._entry, answer.top))
        if not any(claim.status == "contradicted" for entry in entries for claim in entry.claims):
            return entries
        offered = {candidate.id for candidate in answer.request.candidates}
        strays = not all(entry.is_identified for entry in entries)
        namesakes = [
            slot.id not in offered and self._may_be_another_work(entry, strays=strays)
            for slot, entry in zip(answer.top, entries, strict=True)
        ]
        # A remake that the catalog lacks is no error. But they do not come by the listful.
        if sum(namesakes) > max(1, sum(entry.is_identified for entry in entries) / 2):
            return entries
        return [
            Entry(tuple(Claim(*claim[:2], "unverifiable") for claim in entry.claims), False)
            if is_namesake
            else entry
            for entry, is_namesake in zip(entries, namesakes, strict=True)
        ]

    def _read_entry(self, slot: Slot) -> Entry:
        facts = self._facts.read(slot.said, slot.title)
        if slot.id is not None:
            items = [self._catalog[key] for key in slot.meanings]
        else:
            # A wrong year keeps a title from linking.
            is_dated = any(fact.kind == "year" for fact in facts)
            items = self._scope.reader.items_named(slot.title) if is_dated else []
        claims = [self._claim(fact, items, slot.said) for fact in facts]
        if any(claim.kind == "category" and claim.status == "supported" for claim in claims):
            # Catalogs list few genres, and a further one is a matter of taste.
            claims = [_softened(claim) if claim.kind == "category" else claim for claim in claims]
        return Entry(tuple(claims), bool(items))

    def _may_be_another_work(self, entry: Entry, *, strays: bool) -> bool:
        """`strays` says that the list has other titles from outside the catalog."""
        wrong = {claim.kind: claim for claim in entry.claims if claim.status == "contradicted"}
        if "year" not in wrong:
            return False
        is_credited = any(c.kind == "creator" and c.status == "supported" for c in entry.claims)
        is_later = int(wrong["year"].stated) >= self._newest_year
        return not is_credited and (strays or is_later or "creator" in wrong)

    def _claim(self, fact: Fact, items: Sequence[CatalogItem], said: str) -> Claim:
        """An ambiguous title is given the meaning that fits best."""
        claims = (self._against(fact, item, said) for item in items)
        unknown = Claim(fact.kind, fact.value, "unverifiable")
        return min(claims, key=lambda claim: _MILDEST_FIRST.index(claim.status), default=unknown)

    def _against(self, fact: Fact, item: CatalogItem, said: str) -> Claim:
        status: Status = "unverifiable"
        known = ""
        if fact.kind == "year" and item.year is not None:
            # Release dates differ between countries and sources.
            is_near = abs(int(fact.value) - item.year) <= _YEARS_OFF
            status, known = "supported" if is_near else "contradicted", str(item.year)
        elif fact.kind == "creator" and item.creator:
            status, known = self._of_creator(fact, item.creator, said), item.creator
        elif fact.kind == "category" and item.categories:
            status, known = self._of_genre(fact.value, item.categories), ", ".join(item.categories)
        return Claim(fact.kind, fact.value, status, known)

    def _of_creator(self, fact: Fact, creator: str, said: str) -> Status:
        stated, known = self._names(fact.value), self._names(creator)
        if any(_same_person(one, other) for one in stated for other in known):
            return "supported"
        # "Directed by Oscar winner Ang Lee" names him too, and one word may be no name at all.
        is_named_too = not {name[-1] for name in known}.isdisjoint(self._words(said))
        is_a_name = fact.credited and any(len(name) > 1 for name in stated)
        is_wrong = (is_a_name or self._is_creator(fact.value)) and not is_named_too
        return "contradicted" if is_wrong else "unverifiable"

    def _of_genre(self, stated: str, categories: Iterable[str]) -> Status:
        genre, known = self._genre(stated), set(map(self._genre, categories))
        if genre in known:
            return "supported"
        is_near = any(genre in group and group & known for group in self._kindred)
        return "unverifiable" if is_near or genre in self._broad else "contradicted"

    def _genre(self, name: str) -> str:
        return self._canonical.get(name.casefold(), name.casefold())

    def _names(self, text: str) -> list[tuple[str, ...]]:
        names = (self._words(part) for part in _BETWEEN_NAMES.split(text))
        return [kept for name in names if (kept := tuple(w for w in name if w not in _SUFFIXES))]

    def _is_creator(self, name: str) -> bool:
        return not self._creators.isdisjoint(self._names(name))

    @cached_property
    def _creators(self) -> set[tuple[str, ...]]:
        cells = self._catalog.frame["creator"].drop_nulls().unique()
        return {name for cell in cells for name in self._names(cell)}

    @cached_property
    def _newest_year(self) -> int:
        return max((item.year or 0 for item in self._catalog), default=0)


def _softened(claim: Claim) -> Claim:
    return claim._replace(status="unverifiable") if claim.status == "contradicted" else claim


def _same_person(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """The same surname, or the same words in another order."""
    if set(one) <= set(other) or set(other) <= set(one) or "".join(one) == "".join(other):
        return True
    return one[-1].isalpha() and fuzz.ratio(one[-1], other[-1]) >= _SAME_NAME
