"""Telling a slip of the pen from another word. Sizes and colours differ by a letter too."""

import re
from functools import cached_property

from rapidfuzz.distance import OSA, Postfix, Prefix

from recvet.data.catalog import Catalog
from recvet.language.pack import TitleWords
from recvet.reading.answers.spelling import Speller

_LETTERS_IN_WORD_PER_TYPO = 4
_SHORTEST_SURE_ARTICLE = 3
_VOWEL = re.compile("[aeiou]")


class Slips:
    def __init__(self, catalog: Catalog, speller: Speller, words: TitleWords) -> None:
        self._catalog, self._speller = catalog, speller
        self._small_words = set(words.small_words)
        self._articles = [a for a in words.articles if len(a) >= _SHORTEST_SURE_ARTICLE]

    def explain(self, title: str, key: str, other: str) -> bool:
        """Whether the title, whose key is a typo or two from `other`, is meant to be that."""
        words = self._speller.words(title)
        return not self._is_in_short_word(words, key, other) or self._is_no_word(words, key, other)

    def with_its_article(self, title: str) -> list[str]:
        """The keys that "Teh Matrix" may stand for."""
        first, *rest = self._speller.words(title) or [""]
        articles = [article for article in self._articles if OSA.distance(first, article) == 1]
        if not (articles and rest) or self._is_word(first):
            return []
        return [self._speller.keys(" ".join([article, *rest]))[0] for article in articles]

    def _is_in_short_word(self, words: list[str], key: str, other: str) -> bool:
        same_start = Prefix.similarity(key, other)
        same_end = Postfix.similarity(key[same_start:], other[same_start:])
        changed = len(key) - same_start - same_end
        if changed == 0 and other[same_start : len(other) - same_end] in self._small_words:
            return False
        for word in reversed(words):
            same_end -= len(word)
            if same_end < 0:
                return changed <= len(word) < _LETTERS_IN_WORD_PER_TYPO * OSA.distance(key, other)
        return False

    def _is_no_word(self, words: list[str], key: str, other: str) -> bool:
        """Whether the keys differ only by a word that no title has, as "fo", "Kis" or "oYu"."""
        unknown = [place for place, word in enumerate(words) if not self._is_word(word)]
        if len(unknown) != 1:
            return False
        word, tail = words[unknown[0]], "".join(words[unknown[0] + 1 :])
        head = key.removesuffix(word + tail)
        meant = other.removeprefix(head).removesuffix(tail)
        if (
            head + meant + tail != other
            or OSA.distance(word, meant) != 1
            or not self._is_word(meant)
        ):
            return False
        # "Plan B" is not "Plan A", "Tan" is not "Tin", and "XXL" is not "XXXL".
        is_small = meant in self._small_words and len(meant) > 1
        is_cut = len(meant) > max(len(word), _LETTERS_IN_WORD_PER_TYPO - 1) and _VOWEL.search(word)
        return bool(is_small or is_cut or sorted(word) == sorted(meant))

    def _is_word(self, word: str) -> bool:
        return word in self._small_words or word in self._vocabulary

    @cached_property
    def _vocabulary(self) -> set[str]:
        written = self._catalog.frame["title"].str.split(" ").explode().drop_nulls().unique()
        return {word for each in written for word in self._speller.words(each)}
