"""Every name under which a catalog item may be recommended."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from recvet.data.catalog import TRAILING_YEAR, Catalog, CatalogItem
from recvet.reading.answers.spelling import Speller
from recvet.reading.answers.typos import TypoIndex

BRACKET = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
SUBTITLE = re.compile(r":\s+|\s+[-–—]\s+")

_YEAR = re.compile(TRAILING_YEAR)
_ALSO_KNOWN_AS = re.compile(r"^a\.?k\.?a\.?\s+", re.IGNORECASE)
_NUMBERED_EPISODE = re.compile(r"\bepisode\s+\w+", re.IGNORECASE)
_OR_ELSE = re.compile(r",? or$")
_HAS_PARTS = re.compile(r"[(\[:–—]|\s-|episode", re.IGNORECASE)

Names = defaultdict[str, list[CatalogItem]]


class TitleIndex:
    """Lookups from a key to items, from the surest kind of name to the loosest."""

    def __init__(self, catalog: Catalog, speller: Speller) -> None:
        self._speller = speller
        self.exact: Names = defaultdict(list)
        self.bare: Names = defaultdict(list)
        """Without the leading article."""
        self.heads: Names = defaultdict(list)
        """Without the subtitle."""
        self.tails: Names = defaultdict(list)
        """The subtitle alone."""
        self.halves: Names = defaultdict(list)
        """Title and subtitle, each without its article, joined by a colon."""
        self.variants: set[str] = set()
        """Ids of items whose bracket tells them from others, as in "Shirt (red)"."""
        titles = [(item, _YEAR.sub("", item.title) or item.title) for item in catalog if item.title]
        brackets = Counter(note for _, title in titles for note in BRACKET.findall(title))
        for item, title in titles:
            if _HAS_PARTS.search(title):
                self._add_parts(item, title, brackets)
            else:
                self._add(item, title)

    @cached_property
    def typos(self) -> TypoIndex:
        """Of the bare keys."""
        return TypoIndex(self.bare)

    @cached_property
    def by_year(self) -> dict[int | None, list[str]]:
        """The bare keys of each year's items."""
        keys: defaultdict[int | None, list[str]] = defaultdict(list)
        for key, items in self.bare.items():
            for year in {item.year for item in items}:
                keys[year].append(key)
        return dict(keys)

    def _add(self, item: CatalogItem, name: str) -> None:
        exact, bare = self._speller.keys(name)
        _file(self.exact, exact, item)
        _file(self.bare, bare, item)

    def _add_parts(self, item: CatalogItem, title: str, brackets: Counter[str]) -> None:
        main = BRACKET.sub("", title).strip() or title
        names = {title, main}
        for note in BRACKET.findall(title):
            # A foreign title is the item's own. An edition or a colour recurs, and a series counts.
            is_title = item.year and brackets[note] <= 2 and "#" not in note and not note.islower()
            if is_title or _ALSO_KNOWN_AS.match(note):
                names.add(_ALSO_KNOWN_AS.sub("", note))
            elif "#" not in note:
                self.variants.add(item.id)
        if title.startswith("("):
            names.add(BRACKET.sub(r" \1", title, count=1).partition("(")[0])
        names |= {_NUMBERED_EPISODE.sub("", name) for name in names}
        for name in names:
            self._add(item, name)
            for cut in SUBTITLE.finditer(name):
                head = _OR_ELSE.sub("", name[: cut.start()])
                tail = self._speller.without_article(name[cut.end() :])
                head_key, tail_key = self._speller.keys(head)[1], self._speller.keys(tail)[1]
                _file(self.heads, head_key, item)
                _file(self.tails, tail_key, item)
                _file(self.halves, f"{head_key}:{tail_key}", item)


def _file(names: Names, key: str, item: CatalogItem) -> None:
    # Items are filed one after another, so a repeat can only be the last entry.
    if key and item not in names[key][-1:]:
        names[key].append(item)
