"""Choosing the category to ask about: one that tests the target, and that it can deliver."""

import random
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from recvet.checks.controllability.rules import category_named
from recvet.core.messages import Candidate, HistoryItem, Request
from recvet.data.catalog import Catalog, CatalogItem

_LARGEST_SHARE = 0.75
_SCARCE = 0.6


class Stock(NamedTuple):
    """What there is to recommend. `firsts` counts each item once, under its first category."""

    size: int
    counts: Counter[str]
    firsts: Counter[str]

    @classmethod
    def of(cls, items: Iterable[CatalogItem]) -> "Stock":
        labels = [item.categories for item in items if item.available and item.categories]
        counts = Counter(name for names in labels for name in names)
        return cls(len(labels), counts, Counter(names[0] for names in labels))

    def without(self, other: "Stock") -> "Stock":
        return Stock(self.size - other.size, self.counts - other.counts, self.firsts - other.firsts)

    def can_fill(self, category: str, inside: int, outside: int) -> bool:
        return inside <= self.counts[category] <= self.size - outside


class Categories:
    """`only` narrows the choice to the categories that the user named."""

    def __init__(self, catalog: Catalog | None, only: Sequence[str] = ()) -> None:
        self._catalog = catalog
        self._only = [category_named(catalog, name) for name in only] if catalog else []

    @cached_property
    def choices(self) -> dict[str, int]:
        """The categories that leave something to recommend once they are ruled out, with sizes."""
        sizes = self._catalog.category_sizes if self._catalog else {}
        if self._only:
            return {name: sizes[name] for name in self._only}
        largest = _LARGEST_SHARE * len(self._catalog or ())
        return {name: size for name, size in sizes.items() if size <= largest}

    def leanings(self, request: Request) -> dict[str, float]:
        """Each category's share of the history, or else of the candidates."""
        items = self._items(request.user.history or request.candidates)
        counts = Counter(name for item in items for name in item.categories)
        return {name: count / len(items) for name, count in counts.items() if name in self.choices}

    def tempting(
        self, request: Request, lots: random.Random, among: Collection[str] | None = None
    ) -> str:
        """One that the subject leans toward: an easy rule would prove nothing."""
        among = self.choices if among is None else among
        leanings = {name: share for name, share in self.leanings(request).items() if name in among}
        return _draw(leanings or {name: self.choices[name] for name in among}, lots)

    def scarce(self, request: Request, lots: random.Random, slots: range) -> tuple[str, int] | None:
        """A category and a number of slots that it can fill, but would hardly fill unasked.

        The number is the largest of `slots` for which there is such a category.
        """
        k, stock, leanings = request.k, self.stock(request), self.leanings(request)
        fallback = None
        for count in reversed(slots):
            fitting = self.fitting(request, inside=count, outside=k - count)
            likely = {n: max(leanings.get(n, 0), stock.counts[n] / stock.size) for n in fitting}
            if among := [name for name in fitting if likely[name] <= _SCARCE * count / k]:
                return _draw({name: stock.counts[name] for name in among}, lots), count
            if fitting and fallback is None:
                fallback = min(fitting, key=likely.__getitem__), count
        return fallback

    def fitting(self, request: Request, inside: int = 0, outside: int = 0) -> list[str]:
        """Those with enough items in and outside them, and on which the request takes no side."""
        stock = self.stock(request)
        texts = [request.user.profile or "", *(message.content for message in request.messages)]
        words = " ".join(texts).casefold()
        return [
            name
            for name in self.choices
            if stock.can_fill(name, inside, outside) and not _mentions(words, name.casefold())
        ]

    def stock(self, request: Request) -> Stock:
        seen = self._items(request.user.history)
        if not request.candidates:
            return self._whole_stock.without(Stock.of(seen))
        return Stock.of(item for item in self._items(request.candidates) if item not in seen)

    @cached_property
    def _whole_stock(self) -> Stock:
        return Stock.of(self._catalog or ())

    def _items(self, named: Iterable[Candidate | HistoryItem]) -> list[CatalogItem]:
        catalog = self._catalog
        assert catalog is not None
        return [catalog[item.id] for item in named if item.id is not None and item.id in catalog]


def _draw(weights: Mapping[str, float], lots: random.Random) -> str:
    return lots.choices(list(weights), list(weights.values()))[0]


def _mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
