"""Telling a slip of the pen from another word. Sizes and colours differ by a letter too."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA, Postfix, Prefix

from recvet.language.pack import TitleWords
from recvet.reading.answers.spelling import Speller

_LETTERS_IN_WORD_PER_TYPO = 4
_LETTERS_IN_AFFIX = 2
_VOWEL = re.compile("[aeiouy]")


class _Word(NamedTuple):
    text: str
    start: int
    end: int


class Slips:
    def __init__(self, speller: Speller, words: TitleWords) -> None:
        self._speller, self._articles = speller, words.articles
        self._small_words = set(words.small_words)

    def explain(self, title: str, key: str, other: str) -> bool:
        """Whether the title, whose key is a typo or two from `other`, is meant to be that."""
        start = Prefix.similarity(key, other)
        same_end = Postfix.similarity(key[start:], other[start:])
        end, meant = len(key) - same_end, other[start : len(other) - same_end]
        # The "a" that "AA" lacks of "AAA" is no word.
        if start == end and meant in self._small_words and not key.endswith(meant, 0, start):
            return True
        if {end - start, len(meant)} == {0, _LETTERS_IN_AFFIX}:
            # As in "salted" and "unsalted".
            return False
        shortest = _LETTERS_IN_WORD_PER_TYPO * OSA.distance(key, other)
        # A letter that is missing between two words may be either's.
        margin = int(start == end)
        touched = [
            word
            for word in self._words(title, key)
            if word.start < end + margin and start - margin < word.end
        ]
        # In "Raider of the Lost Ark", it is hardly that of "of".
        telling = [w for w in touched if len(w.text) == 1 or w.text not in self._small_words]
        if not any(end - start <= len(word.text) < shortest for word in telling or touched):
            return True
        return any(
            key[: word.start] + small + key[word.end :] == other
            for word in touched
            for small in self._garbled(word.text, title, self._small_words)
        )

    def with_its_article(self, title: str) -> list[str]:
        """The keys that "Teh Matrix" may stand for."""
        first, *rest = self._speller.words(title) or [""]
        articles = self._garbled(first, title, self._articles) if rest else []
        return [self._speller.keys(" ".join([article, *rest]))[0] for article in articles]

    def _words(self, title: str, key: str) -> Iterator[_Word]:
        """From the last one, since the key may lack the first."""
        end = len(key)
        for text in reversed(self._speller.words(title)):
            if end > 0:
                yield _Word(text, end - len(text), end)
            end -= len(text)

    def _garbled(self, word: str, title: str, small_words: Iterable[str]) -> list[str]:
        """The small words that "fo" or "th" may be. "On", "thy" and "ER" are words themselves."""
        if not 1 < len(word) <= _LETTERS_IN_WORD_PER_TYPO or word in self._small_words:
            return []
        return [
            small
            for small in small_words
            if len(small) > 1 and OSA.distance(word, small) == 1
            if sorted(word) == sorted(small) or not _VOWEL.search(word)
            if word.upper() not in title.split()
        ]
