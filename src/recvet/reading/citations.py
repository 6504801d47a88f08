"""Finding a few known titles in running text, as in "since you loved the Matrix"."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from recvet.language.pack import TitleWords
from recvet.reading.spelling import Speller

_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_]+(?:['’$][^\W_]+)*|&")
_POSSESSIVE = re.compile(r"['’]s$")
_ASIDE = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_OTHER_NAME = re.compile(r"a\.k\.a\.? (.+)")
_SUBTITLE = re.compile(r": | [-–—] ")
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:\n–—]|\s-)\s*$")
_SET_APART = re.compile(r"""["”“'’*_»«]|\s*\(\d{4}\)""")
_NEW_CLAUSE = re.compile(r"[;\n]|\w{4}\. ")
_SEQUEL = re.compile(r"[2-9]|1\d")
_MOST_CASUAL_WORDS = 2
_LONGEST_PARTICLE = 2
_REMEMBERED = 2**14

Words = tuple[str, ...]


class Citation(NamedTuple):
    """Which of the titles is named, and where in the text."""

    title: int
    start: int
    end: int


class _Token(NamedTuple):
    word: str
    start: int
    end: int


class _Form(NamedTuple):
    """One way to write a title. The whole title has the rank 0, and a part of it 1."""

    words: Words
    rank: int
    has_capital: bool


class TitleFinder:
    def __init__(self, words: TitleWords) -> None:
        self._speller = Speller(words)
        self._articles, self._part_words = set(words.articles), set(words.part_words)
        self._everyday = {*words.articles, *words.small_words, *words.pronouns}
        self._word = lru_cache(_REMEMBERED)(self._fold)
        self._forms = lru_cache(_REMEMBERED)(self._forms_of)

    def find(self, text: str, titles: Sequence[str]) -> list[Citation]:
        """In the text's order. Of titles that overlap, the longest counts, and then the first.

        A part of a title that several share, as a series' name is, names them all.
        """
        tokens = self._tokens(text)
        words = tuple(token.word for token in tokens)
        matches = sorted(
            (-len(form.words), form.rank, index, at)
            for index, title in enumerate(titles)
            for form in self._forms(title)
            for at in _places(form.words, words)
            if self._is_title(text, tokens, at, form)
        )
        taken: dict[int, tuple[int, int, int]] = {}
        found = []
        for shortness, rank, index, at in matches:
            span, claim = range(at, at - shortness), (at, shortness, rank)
            if all(place not in taken or (rank and taken[place] == claim) for place in span):
                taken |= dict.fromkeys(span, claim)
                found.append(Citation(index, tokens[at].start, tokens[span[-1]].end))
        return sorted(found, key=lambda citation: citation.start)

    def _is_title(self, text: str, tokens: list[_Token], at: int, form: _Form) -> bool:
        """A short title is also an everyday word, and "Toy Story 2" is not "Toy Story"."""
        after = at + len(form.words)
        start, end = tokens[at].start, tokens[after - 1].end
        following = tokens[after] if after < len(tokens) else None
        if following and _SEQUEL.fullmatch(following.word):
            between = text[end : following.start].casefold().replace(":", " ").split()
            if not between or between[-1].strip(".") in self._part_words:
                return False
        written = text[start:end]
        if len(form.words) > _MOST_CASUAL_WORDS or _SET_APART.match(text, end):
            return True
        if _NEW_CLAUSE.search(written):
            return False
        if all(word in self._everyday or len(word) <= _LONGEST_PARTICLE for word in form.words):
            return not written.islower() and not _OPENS_A_SENTENCE.search(text[:start])
        return not (form.has_capital and written.islower()) or text.islower()

    def _forms_of(self, title: str) -> list[_Form]:
        bare = self._speller.without_article(_ASIDE.sub("", title)).strip() or title
        others = (_OTHER_NAME.match(aside) for aside in _ASIDE.findall(title))
        parts = _SUBTITLE.split(bare)
        names = [(bare, 0), *((other[1], 0) for other in others if other)]
        if len(parts) > 1:
            names += [(" ".join(parts[:cut]), 1) for cut in range(1, len(parts))]
            names += [(part, 1) for part in parts[1:] if len(self._words(part)) > 1]
        forms = (_Form(self._words(name), rank, not name.islower()) for name, rank in names)
        return [form for form in dict.fromkeys(forms) if form.words]

    def _words(self, name: str) -> Words:
        words = tuple(token.word for token in self._tokens(name))
        return words[1:] if len(words) > 1 and words[0] in self._articles else words

    def _tokens(self, text: str) -> list[_Token]:
        tokens = (_Token(self._word(found[0]), *found.span()) for found in _TOKEN.finditer(text))
        return [token for token in tokens if token.word not in self._part_words]

    def _fold(self, token: str) -> str:
        return "".join(self._speller.words(_POSSESSIVE.sub("", token).replace("$", "s")))


def _places(part: Words, words: Words) -> Iterator[int]:
    first, length = part[0], len(part)
    return (
        at for at, word in enumerate(words) if word == first and words[at : at + length] == part
    )
