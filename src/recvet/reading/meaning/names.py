"""The titles, categories and creators in a reason. They are compared exactly, not by meaning."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from recvet.core.messages import HistoryItem
from recvet.data.catalog import Catalog
from recvet.language.pack import Pack
from recvet.reading.answers.citations import TitleFinder
from recvet.reading.answers.reader import Reader
from recvet.reading.meaning.clauses import ClauseReader

_FIRST_MARK = 0xE000
_MARK = re.compile("[\ue000-\uf8ff]")
_LONGEST_REASON = 2000
_YEAR = re.compile(r" ?\(\d{4}\)")
_CAPITALS = re.compile(r"(?<![\w'])[A-ZÀ-Þ][\w'-]*(?:(?: [a-z]{1,3}){0,2} [A-ZÀ-Þ\d][\w'-]*)*")
_OPENS_A_SENTENCE = re.compile(r"(?:^|[.!?:\n])\W*$")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_NAME = 6


class Name(NamedTuple):
    kind: Literal["item", "group"]
    key: str


class Masked(NamedTuple):
    """A text with a one-character mark for each name, which no cut or cue can then fall into."""

    text: str
    marks: dict[str, tuple[Name, str]]

    def names_in(self, piece: str) -> frozenset[Name]:
        return frozenset(self.marks[mark][0] for mark in _MARK.findall(piece))

    def without_names(self, piece: str) -> str:
        return _MARK.sub(" ", piece)

    def as_written(self, piece: str) -> str:
        return _MARK.sub(lambda mark: self.marks[mark[0]][1], piece)


_Span = tuple[int, int, Name | None]
"""Where a name stands. None is the explained item."""


class NameFinder:
    def __init__(
        self, pack: Pack, catalog: Catalog | None, reader: Reader, clauses: ClauseReader
    ) -> None:
        assert pack.reasons is not None
        self._it, self._reader, self._clauses = pack.reasons.it, reader, clauses
        self._titles = TitleFinder(pack.titles)
        same = pack.factuality.genres.same if pack.factuality else []
        genres = [*pack.reasons.genres, *(catalog.category_sizes if catalog else ())]
        self._genres = {_folded(genre): _folded(genre) for genre in genres}
        self._genres |= {_folded(word): _folded(group[0]) for group in same for word in group}
        self._creators = {_folded(item.creator) for item in catalog or () if item.creator}

    def mask(self, text: str, history: Sequence[HistoryItem], about: str) -> Masked:
        """`about` is the explained item's title. It is no reason, and becomes "it"."""
        text = _MARK.sub(" ", text[:_LONGEST_REASON]).replace("’", "'")
        marks: dict[str, tuple[Name, str]] = {}
        text = _YEAR.sub("", self._replace(text, self._known(text, history, about), marks))
        for find in (self._capitalised, self._categories):
            text = self._replace(text, find(text), marks)
        return Masked(text, marks)

    def _replace(
        self, text: str, spans: Iterator[_Span], marks: dict[str, tuple[Name, str]]
    ) -> str:
        pieces, done = [], 0
        for start, end, name in spans:
            if start >= done:
                mark = chr(_FIRST_MARK + len(marks)) if name else self._it
                if name:
                    marks[mark] = name, text[start:end]
                pieces += [text[done:start], mark]
                done = end
        return "".join([*pieces, text[done:]])

    def _known(self, text: str, history: Sequence[HistoryItem], about: str) -> Iterator[_Span]:
        names = [None, *(Name("item", item.id or item.title or "") for item in history)]
        titles = [about, *(item.title or item.id or "" for item in history)]
        return ((c.start, c.end, names[c.title]) for c in self._titles.find(text, titles))

    def _capitalised(self, text: str) -> Iterator[_Span]:
        """Creators, and titles that the user does not have."""
        for run in _CAPITALS.finditer(text):
            words = [word.span() for word in re.finditer(r"\S+", run[0])]
            opens = bool(_OPENS_A_SENTENCE.search(text[: run.start()]))
            for first, (start, _) in enumerate(words):
                for last in reversed(range(first, min(first + _LONGEST_NAME, len(words)))):
                    written = run[0][start : words[last][1]].removesuffix("'s")
                    if not (opens and last == 0) and (name := self._proper_name(written)):
                        yield run.start() + start, run.start() + start + len(written), name

    def _proper_name(self, written: str) -> Name | None:
        folded = _folded(written)
        if written[0].islower() or not self._clauses.read(written).words:
            return None
        if folded in self._genres:
            return Name("group", self._genres[folded])
        if folded in self._creators:
            return Name("group", folded)
        items = self._reader.items_named(written)
        return Name("item", items[0].id) if items else None

    def _categories(self, text: str) -> Iterator[_Span]:
        words = list(_WORD.finditer(text))
        for at, word in enumerate(words):
            for last in reversed(words[at : at + 3]):
                written = text[word.start() : last.end()]
                folded = _folded(written)
                genre = self._genres.get(folded) or self._genres.get(folded.removesuffix("s"))
                if genre and not _MARK.search(written) and not self._is_everyday(written):
                    yield word.start(), last.end(), Name("group", genre)

    def _is_everyday(self, written: str) -> bool:
        """A catalog may have "History" and "Music", which "your history" does not mean."""
        clause = self._clauses.read(written)
        return bool(clause.aspects) or not clause.words


def _folded(name: str) -> str:
    return " ".join(_WORD.findall(name.casefold()))
