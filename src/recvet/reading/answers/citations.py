"""Finding a few known titles in running text, as in "since you loved the Matrix"."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from recvet.language.pack import TitleWords
from recvet.reading.answers.spelling import Speller

_TOKEN = re.compile(
    r"[\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\U0001f300-\U0001faff]|[^\W_]+(?:['’$][^\W_]+)*|&"
)
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ASIDE = re.compile(r"\s*[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]")
_LAST_ASIDES = re.compile(f"(?:{_ASIDE.pattern})+$")
_CREDIT = re.compile(r"""(?:[\s,*_"”“'’–—-]|\(\d{4}\))*(?:by|von) """)
_OWNS = re.compile(r"""['’]? [*_"“„'‘]*(?:[Tt]he )?""")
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
    """`bare` is the word without a possessive ending."""

    word: str
    bare: str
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
        matches = sorted(
            (-len(form.words), form.rank, index, at)
            for index, title in enumerate(titles)
            for form in self._forms(title)
            for at in _places(form.words, tokens)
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

    def cited(
        self, text: str, titles: Sequence[str], about: str, creators: Sequence[str | None] = ()
    ) -> list[Citation]:
        """Those that a text about another item names, by their title or their creator.

        A creator stands for all their items, unless the name only goes with a title.
        """
        found = self.find(text, [about, *titles])
        own = {citation.start for citation in found if citation.title == 0}
        named = [each._replace(title=each.title - 1) for each in found if each.start not in own]
        by_creator = [
            mention._replace(title=place)
            for place, creator in enumerate(creators)
            for mention in (self.find(text, [creator]) if creator else ())
            if not any(_goes_with(text, mention, title) for title in found)
        ]
        return sorted([*named, *by_creator], key=lambda citation: citation.start)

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
        names = [(bare, 0), (self._speller.without_article(_LAST_ASIDES.sub("", title)), 0)]
        names += [(other[1], 0) for other in others if other]
        if len(parts) > 1:
            names += [(" ".join(parts[:cut]), 1) for cut in range(1, len(parts))]
            names += [(part, 1) for part in parts[1:] if len(self._words(part)) > 1]
        forms = (_Form(self._words(name), rank, not name.islower()) for name, rank in names)
        return [form for form in dict.fromkeys(forms) if form.words]

    def _words(self, name: str) -> Words:
        words = tuple(token.word for token in self._tokens(name))
        return words[1:] if len(words) > 1 and words[0] in self._articles else words

    def _tokens(self, text: str) -> list[_Token]:
        tokens = (_Token(*self._word(found[0]), *found.span()) for found in _TOKEN.finditer(text))
        return [token for token in tokens if token.word not in self._part_words]

    def _fold(self, token: str) -> tuple[str, str]:
        spellings = (each.replace("$", "s") for each in (token, _POSSESSIVE.sub("", token)))
        word, bare = ("".join(self._speller.words(each)) for each in spellings)
        return word, bare


def _places(words: Words, tokens: list[_Token]) -> Iterator[int]:
    for at in range(len(tokens) - len(words) + 1):
        if words[0] in tokens[at][:2] and all(
            word in token[:2] for word, token in zip(words, tokens[at:], strict=False)
        ):
            yield at


def _goes_with(text: str, creator: Citation, title: Citation) -> bool:
    """As in "Emma by Jane Austen", "Jane Austen's Emma" and "The Jane Austen Book Club"."""
    is_within = title.start <= creator.start < title.end and creator[1:] != title[1:]
    is_credit = _CREDIT.fullmatch(text, title.end, creator.start)
    return bool(is_within or is_credit or _OWNS.fullmatch(text, creator.end, title.start))
