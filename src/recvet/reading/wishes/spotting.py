"""All that a text mentions of the catalog."""

from functools import lru_cache

from recvet.data.catalog import Catalog
from recvet.language.pack import TitleWords
from recvet.language.tables.wishes import WishWording
from recvet.reading.answers.reader import Reader
from recvet.reading.answers.spelling import Speller
from recvet.reading.wishes.amounts import AmountFinder
from recvet.reading.wishes.columns import Columns
from recvet.reading.wishes.counting import VarietyFinder
from recvet.reading.wishes.creators import CreatorFinder
from recvet.reading.wishes.cues import REACH, Cues
from recvet.reading.wishes.facts import Facts
from recvet.reading.wishes.finding import Finder, Mention, YearFinder
from recvet.reading.wishes.lexicon import Keys
from recvet.reading.wishes.naming import NameFinder
from recvet.reading.wishes.titles import TitleSpotter
from recvet.reading.wishes.traits import Creator, Title

REMEMBERED_TEXTS = 1024


class Spotter:
    def __init__(
        self, catalog: Catalog, reader: Reader, wording: WishWording, words: TitleWords, cues: Cues
    ) -> None:
        self.columns, self._cues, self._keys = Columns(catalog, wording), cues, Keys(Speller(words))
        self._titles = TitleSpotter(catalog, reader, cues, words, wording.everyday)
        self._names = NameFinder(catalog, self.columns, wording, self._keys, cues)
        # Where most items have no year, a rule about years would leave next to nothing.
        is_dated = catalog.frame["year"].null_count() < len(catalog) / 2
        scales = self.columns.scales
        # Of two that claim the same words, the earlier finder wins.
        self._finders: list[Finder] = [
            *([AmountFinder(Facts.of(catalog), scales, wording, cues)] if scales else []),
            *([YearFinder(wording.years)] if is_dated else []),
            self._names,
            *([VarietyFinder(wording)] if catalog.category_sizes else []),
            CreatorFinder(catalog, self._keys),
            self._titles.plain,
        ]
        # Each turn brings the whole conversation again.
        self.sure = lru_cache(REMEMBERED_TEXTS)(self._sure)
        self.offered = lru_cache(REMEMBERED_TEXTS)(self._offered)

    def every(self, text: str) -> list[Mention]:
        """Of those that overlap, a marked title counts, and else the longest."""
        found = [mention for find in self._finders for mention in find(text)]
        if found:
            figures = self._cues.figurative.finditer(text.lower())
            idle = {place for figure in figures for place in range(*figure.span())}
            found = [each for each in found if not idle.issuperset(range(each.start, each.end))]
        found.sort(key=lambda mention: mention.start - mention.end)
        return apart([*self._titles.marked(text), *found])

    def forget_texts(self) -> None:
        for cached in (self.sure, self.offered, self._keys.of_word, self._names.meant):
            cached.cache_clear()

    def _sure(self, text: str) -> list[Mention]:
        kept: list[Mention] = []
        for each in self.every(text):
            is_listed = kept and self._cues.joins.fullmatch(text, kept[-1].end, each.start)
            if not each.is_doubtful or is_listed or self._has_cue(text, each):
                kept.append(each)
        return kept

    def _offered(self, text: str) -> list[Mention]:
        """In an assistant's words. A year goes first: it tells the meanings of a title apart."""
        marked = (each for each in self._titles.marked(text) if each.trait)
        return apart([*marked, *self._titles.listed(text), *self.sure(text)])

    def _has_cue(self, text: str, mention: Mention) -> bool:
        """A title is never credited: "from Brazil" names no film."""
        if self._cues.credits.search(text, max(mention.start - REACH, 0), mention.start):
            return not isinstance(mention.trait, Title)
        is_makers = isinstance(mention.trait, Creator) and self._cues.works.match(text, mention.end)
        return bool(is_makers) or self._cues.go_with(text, mention.start, mention.end)


def apart(mentions: list[Mention]) -> list[Mention]:
    """In the text's order, without those that overlap one which is listed earlier."""
    taken: set[int] = set()
    kept = []
    for mention in mentions:
        if taken.isdisjoint(span := range(mention.start, mention.end)):
            taken.update(span)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
