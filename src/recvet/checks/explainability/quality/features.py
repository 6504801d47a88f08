"""The features that items have, and that explanations mention."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import polars as pl

from recvet.checks.base import Scope

Words = tuple[str, ...]

_BETWEEN_VALUES = re.compile(r"[,|;]")
_MOST_VALUES = 200
_MOST_WORDS = 4
_SHORTEST_ATTRIBUTE = 3
_SAME_MEANING = 0.65


class Vocabulary:
    """The catalog's categories, creators and attributes with few values, and the user's `extra`.

    An item has an extra feature if its description or its own fields name it.
    """

    def __init__(self, scope: Scope, extra: Sequence[str]) -> None:
        self._catalog, self._meaning = scope.catalog, scope.meaning
        self._attributes = self._wordy_attributes()
        facts = scope.pack.factuality
        same = facts.genres.same if facts else []
        self._features: dict[Words, str] = {}
        for name in [*self._of_catalog(), *extra]:
            others = (other for group in same if name.casefold() in group for other in group)
            feature = self._features.get(_words(name), name)
            for form in filter(None, map(_words, [name, *others])):
                self._features.setdefault(form, feature)
        self._longest = max(map(len, self._features), default=0)
        self._extra = frozenset(self._named(extra))
        self.size = len(set(self._features.values()))
        self.mentioned = cache(self._mentioned)
        self.of_item = cache(self._of_item)

    def of_items(self, items: Iterable[str | None]) -> frozenset[str]:
        return frozenset[str]().union(*map(self.of_item, items))

    def meant(self, text: str, among: frozenset[str]) -> frozenset[str]:
        """Those that the text names, or has a word for. Names of people have no synonyms."""
        named = self.mentioned(text) & among
        kinds = self._extra | (self._catalog.category_sizes.keys() if self._catalog else set())
        others, words = (
            sorted((among - named) & kinds),
            sorted(set(re.findall(r"\w{4,}", text.casefold()))),
        )
        if not (others and words and self._meaning.has_embeddings):
            return named
        likeness = (self._meaning.vectors(others) @ self._meaning.vectors(words).T).max(axis=1)
        return named | {n for n, most in zip(others, likeness, strict=True) if most > _SAME_MEANING}

    def _mentioned(self, text: str) -> frozenset[str]:
        """Of features that overlap, as "science fiction" and "fiction" do, the longer counts."""
        words, found, at = _words(text), set(), 0
        while at < len(words):
            spans = (words[at : at + length] for length in range(self._longest, 0, -1))
            form = next((span for span in spans if span in self._features), ())
            found |= {self._features[form]} if form else set()
            at += len(form) or 1
        return frozenset(found)

    def _of_item(self, item_id: str | None) -> frozenset[str]:
        if self._catalog is None or item_id is None or item_id not in self._catalog:
            return frozenset()
        item, row = self._catalog[item_id], self._catalog.row_of[item_id]
        cells = [item.creator, *(column[row] for column in self._attributes)]
        described = self.mentioned(self._catalog.frame["description"][row] or "") & self._extra
        return described.union(self._named([*item.categories, *_values(cells)]))

    def _named(self, names: Iterable[str]) -> Iterator[str]:
        return (self._features[form] for form in map(_words, names) if form in self._features)

    def _of_catalog(self) -> Iterator[str]:
        if self._catalog is not None:
            yield from self._catalog.category_sizes
            yield from _values(self._catalog.frame["creator"].unique(maintain_order=True))
            for column in self._attributes:
                values = _values(column.unique(maintain_order=True))
                yield from (value for value in values if _is_a_term(value))

    def _wordy_attributes(self) -> list[pl.Series]:
        if (catalog := self._catalog) is None:
            return []
        columns = map(catalog.attribute, catalog.attribute_names)
        return [c for c in columns if c.dtype == pl.String and c.n_unique() <= _MOST_VALUES]


def _values(cells: Iterable[str | None]) -> Iterator[str]:
    return (part.strip() for cell in cells if cell for part in _BETWEEN_VALUES.split(cell))


def _is_a_term(value: str) -> bool:
    """Codes, numbers and flags would be found in any sentence."""
    is_flag = value.casefold() in ("yes", "true", "false", "none")
    is_short = len(value.split()) <= _MOST_WORDS
    return is_short and not is_flag and sum(map(str.isalpha, value)) >= _SHORTEST_ATTRIBUTE


def _words(text: str) -> Words:
    """Without a plural's s, so that "thrillers" names the category."""
    return tuple(re.sub(r"(?<=\w{3})s$", "", word) for word in re.findall(r"\w+", text.casefold()))
