"""Where a text names any of the catalog's titles.

A large catalog has a title for most everyday words, so the plainer a title looks, the more it
needs around it: a year, quotation marks, capitals, or a cue.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from recvet.core.messages import HistoryItem
from recvet.data.catalog import Catalog, CatalogItem
from recvet.language.pack import TitleWords
from recvet.reading.answers.reader import Reader
from recvet.reading.wishes.cues import Cues
from recvet.reading.wishes.finding import WORD, Mention
from recvet.reading.wishes.traits import Title

_YEAR = re.compile(r" *\(((?:18|19|20)\d\d)\)")
_QUOTED = re.compile(r'["“„«»*]([^"“”„«»*\n]{1,200})["“”«»*](?! *\(\d{4}\))')
_ENTRY = re.compile(r"^ *\d{1,3}[.)] +(\S.{0,200})", re.MULTILINE)
_END_OF_A_TITLE = re.compile(r" [-–—] |\s*$")
_COUNT = re.compile(r"\d{1,3}")
_MOST_WORDS = 16
_LONGEST_TITLE = 200

Words = Sequence[re.Match[str]]


class TitleSpotter:
    def __init__(
        self, catalog: Catalog, reader: Reader, cues: Cues, words: TitleWords, everyday: list[str]
    ) -> None:
        self._catalog, self._reader, self._cues = catalog, reader, cues
        self._small = set(words.small_words)
        self._everyday = {*everyday, *words.small_words, *words.pronouns}

    def marked(self, text: str) -> Iterator[Mention]:
        """Those with a year or in quotation marks."""
        start, is_lower_case = 0, text.islower()
        for year in _YEAR.finditer(text):
            start = max(start, year.start() - _LONGEST_TITLE)
            start = max(start, text.rfind("\n", start, year.start()))
            if words := list(WORD.finditer(text, start, year.start()))[-_MOST_WORDS:]:
                yield self._dated(text, words, year, is_lower_case)
            start = year.end()
        for quoted in _QUOTED.finditer(text):
            if items := self._reader.items_named(quoted[1]):
                yield Mention(*quoted.span(), _title(quoted[1].rstrip(",."), items))

    def listed(self, text: str) -> Iterator[Mention]:
        """Those that open an entry of a numbered list, where even the plainest is a title."""
        for entry in _ENTRY.finditer(text):
            for end in reversed(list(_END_OF_A_TITLE.finditer(entry[1]))):
                written = entry[1][: end.start()]
                if items := self._reader.items_named(written):
                    start = entry.start(1)
                    yield Mention(start, start + len(written), _title(written, items))
                    break

    def plain(self, text: str) -> Iterator[Mention]:
        words = list(WORD.finditer(text))
        led = {lead.end() for lead in self._cues.title_leads.finditer(text)}
        for at, first in enumerate(words):
            start = first.start()
            is_led = start in led
            if first[0].islower() and not is_led:
                continue
            is_cased, telling = True, 0
            for size, last in enumerate(words[at : at + _MOST_WORDS], 1):
                end = last.end()
                is_cased = is_cased and (not last[0].islower() or last[0] in self._small)
                telling += last[0].lower() not in self._everyday
                if not (is_cased or is_led):
                    break
                if not telling or not (
                    self._ends_a_name(text, last) if is_cased else self._ends_a_clause(text, end)
                ):
                    continue
                if not is_led and _COUNT.fullmatch(text, start, end):
                    continue
                if items := self._reader.items_named(text[start:end]):
                    is_doubtful = not is_led and (size == 1 or telling + size < 4)
                    yield Mention(start, end, _title(text[start:end], items), is_doubtful)

    def _dated(self, text: str, words: Words, year: re.Match[str], is_lower_case: bool) -> Mention:
        """The longest title that ends at the year: as it is written, or else as the linker can."""
        starts = [word.start() for word in words if not word[0].islower() or is_lower_case]
        for start in starts:
            named = self._reader.items_named(text[start : year.start()])
            items = [item for item in named if item.year == int(year[1])]
            if items and not self._continues_a_name(words, start):
                return Mention(start, year.end(), _title(text[start : year.start()], items))
        for start in starts:
            keys = self._reader.keys([HistoryItem(title=text[start : year.end()])])
            items = [self._catalog[key] for key in keys if key in self._catalog]
            if items and not self._continues_a_name(words, start):
                return Mention(start, year.end(), _title(text[start : year.start()], items))
        start = words[-1].start()
        for word in reversed(words):
            if word[0] not in self._small:
                if word[0].islower() or not self._is_telling(word):
                    break
                start = word.start()
        return Mention(start, year.end(), None)

    def _continues_a_name(self, words: Words, start: int) -> bool:
        """As "Water" does in "I saw Dark Water"."""
        return any(
            word.end() + 1 == start
            and word[0].istitle()
            and self._is_telling(word)
            and earlier[0].islower()
            and earlier.end() + 1 == word.start()
            for earlier, word in pairwise(words)
        )

    def _ends_a_name(self, text: str, last: re.Match[str]) -> bool:
        following = WORD.match(text, last.end() + 1) if text.startswith(" ", last.end()) else None
        goes_on = following and not following[0].islower() and self._is_telling(following)
        return not goes_on and not last[0].islower()

    def _ends_a_clause(self, text: str, end: int) -> bool:
        rest = text[end : end + 40].lstrip(" ")
        return not rest or bool(self._cues.breaks.match(rest) or self._cues.connector.match(rest))

    def _is_telling(self, word: re.Match[str]) -> bool:
        plain = word[0].lower()
        return plain not in self._everyday and not self._cues.before.fullmatch(plain)


def _title(written: str, items: list[CatalogItem]) -> Title:
    ranked = sorted(items, key=lambda item: (-item.popularity, item.id))
    label = ranked[0].label if len(ranked) == 1 else written
    return Title(label=label, ids=tuple(item.id for item in ranked))
