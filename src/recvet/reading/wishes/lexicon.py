"""Looking up a text's words among the catalog's names, however they are spelt."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import lru_cache

from recvet.reading.answers.spelling import Speller
from recvet.reading.wishes.finding import WORD

_WITHIN_A_NAME = re.compile(r"[ &/-]{1,3}|(?<=\b\w)\. ?")
_AMPERSANDS = ("and", "und")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_MOST_WORDS = 5
_REMEMBERED_WORDS = 2**14


class Keys:
    """A name's key has its words run together, without case, accents or "and"."""

    def __init__(self, speller: Speller) -> None:
        self._speller = speller
        self.of_word = lru_cache(_REMEMBERED_WORDS)(self._of_word)

    def of(self, name: str) -> str:
        return "".join(map(self.of_word, WORD.findall(name)))

    def spellings(self, name: str) -> list[str]:
        """Also as typed on a keyboard without umlauts."""
        return [self.of(name), self.of(name.lower().translate(_UMLAUTS))]

    def _of_word(self, word: str) -> str:
        return "" if word.lower() in _AMPERSANDS else "".join(self._speller.words(word))


class Phrases:
    """The runs of words that no punctuation parts, as far as they could begin a known name."""

    def __init__(self, keys: Keys, known: Iterable[str]) -> None:
        self._keys, self._known = keys, sorted(known)

    def __call__(self, text: str) -> Iterator[tuple[int, int, str]]:
        words = list(WORD.finditer(text))
        keys = [self._keys.of_word(word[0]) for word in words]
        for at, first in enumerate(words):
            key = ""
            for last in range(at, min(at + _MOST_WORDS, len(words)) if keys[at] else at):
                word = words[last]
                if key and not _WITHIN_A_NAME.fullmatch(text, words[last - 1].end(), word.start()):
                    break
                if keys[last]:
                    key += keys[last]
                    yield first.start(), word.end(), key
                if not self._may_go_on(key):
                    break

    def _may_go_on(self, key: str) -> bool:
        place = bisect(self._known, key)
        return place < len(self._known) and self._known[place].startswith(key)
