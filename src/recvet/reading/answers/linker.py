"""Finding the catalog items that a title may mean.

A wrong link hides an invented title and credits a hit that never was, so each looser rule needs
more to agree: the year, the numbers, or a long and nearly equal spelling.
"""

from collections.abc import Iterable, Iterator

from rapidfuzz import fuzz, process

from recvet.data.catalog import Catalog, CatalogItem
from recvet.language.pack import TitleWords
from recvet.reading.answers.index import SUBTITLE, TitleIndex
from recvet.reading.answers.slips import Slips
from recvet.reading.answers.spelling import Speller, numbers_in
from recvet.reading.answers.typos import LETTERS_PER_TYPO

_SIMILAR_WITH_YEAR = 88
_SHORTEST_SIMILAR = 6
_TELLING_LENGTH = 11


class Linker:
    def __init__(self, catalog: Catalog, speller: Speller, words: TitleWords) -> None:
        self.index = TitleIndex(catalog, speller)
        self._speller = speller
        self._subtitle_openers = set(words.subtitle_openers)
        self._slips = Slips(speller, words)

    def named(self, title: str, year: int | None) -> list[CatalogItem]:
        """The items that have this very title, spelling aside."""
        exact, bare = self._speller.keys(title)
        same, but_for_article = self.index.exact.get(exact, []), self.index.bare.get(bare, [])
        if year is None:
            return same or but_for_article
        return (
            _of_year(same, year, 0)
            or _of_year(but_for_article, year, 0)
            # Release dates differ between countries and sources.
            or _of_year(same, year, 2)
            or _of_year(but_for_article, year, 1)
            or [item for item in same or but_for_article if item.year is None]
        )

    def of_any_year(self, title: str) -> list[CatalogItem]:
        """The items of this very title, whatever their year."""
        return self.index.exact.get(self._speller.keys(title)[0], [])

    def resembling(self, title: str, year: int | None) -> list[CatalogItem]:
        """The items that this title means if a subtitle was added or lost, or a typo made."""
        options = self._without_year(title) if year is None else self._with_year(title, year)
        return next(filter(None, options), [])

    def _without_year(self, title: str) -> Iterator[list[CatalogItem]]:
        key = self._speller.keys(title)[1]
        yield self._by_halves(title)
        yield self.index.heads.get(key, [])
        if len(key) >= _TELLING_LENGTH:
            yield self.index.tails.get(key, [])
        for cut in SUBTITLE.finditer(title):
            subtitle = self._speller.words(title[cut.end() :])
            if len(subtitle) > 2 and subtitle[0] in self._subtitle_openers:
                yield self.named(title[: cut.start()], None)
        yield self._misspelt(title)

    def _with_year(self, title: str, year: int) -> Iterator[list[CatalogItem]]:
        key, index = self._speller.keys(title)[1], self.index
        yield _of_year(self._by_halves(title), year, 1)
        yield _of_year(index.heads.get(key, []), year, 0)
        yield _of_year(index.tails.get(key, []), year, 0)
        for cut in SUBTITLE.finditer(title):
            head, tail = title[: cut.start()], title[cut.end() :]
            if not numbers_in(self._speller.keys(tail)[1]):
                yield _of_year(self.of_any_year(head), year, 0)
            yield _of_year(index.bare.get(self._speller.keys(tail)[1], []), year, 0)
        yield _of_year(self._misspelt(title), year, 1)
        similar = process.extract(
            key, index.by_year.get(year, []), scorer=fuzz.ratio, score_cutoff=_SIMILAR_WITH_YEAR
        )
        for other, _, _ in similar:
            if len(key) >= _SHORTEST_SIMILAR and numbers_in(other) == numbers_in(key):
                yield _of_year(index.bare[other], year, 0)
        yield [item for items in self._without_year(title) for item in items if item.year is None]

    def _by_halves(self, title: str) -> list[CatalogItem]:
        """The items that differ only in their subtitle's article."""
        halves = SUBTITLE.split(title, maxsplit=1)
        if len(halves) == 1:
            return []
        return self.index.halves.get(":".join(self._speller.keys(half)[1] for half in halves), [])

    def _misspelt(self, title: str) -> list[CatalogItem]:
        key = self._speller.keys(title)[1]
        near = self.index.typos.near(key) if key.isascii() else {}
        # A letter more at the end is how sequels and sizes differ: "Predators", "Shirt XL".
        typos = {
            other: edits
            for other, edits in near.items()
            if not (other.startswith(key) or key.startswith(other))
        }
        closest = [other for other, edits in typos.items() if edits == min(typos.values())]
        if not closest and len(key) >= LETTERS_PER_TYPO:
            meant = self._slips.with_its_article(title)
            return [item for each in meant for item in self.index.exact.get(each, [])]
        if len(closest) != 1 or not self._slips.explain(title, key, closest[0]):
            return []
        return self.index.bare[closest[0]]


def _of_year(items: Iterable[CatalogItem], year: int, slack: int) -> list[CatalogItem]:
    return [item for item in items if item.year is not None and abs(item.year - year) <= slack]
