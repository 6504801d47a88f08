"""What an explanation claims of its own item.

A text also speaks of other items, of actors, and of the year in which a story is set. So a claim
counts only in an unbroken run of known frames that begins with the item as its subject. The first
word that fits no frame ends the run. Much is missed that way, but no meaning is guessed.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from recvet.guards.verify.grammar import BOUNDS, YEAR, Grammar

_BETWEEN_FRAMES = re.compile(r"[\s,;:|()\[\]–—-]*")
_YEAR = re.compile(rf"(?<![\w-]){YEAR}")
_MARKUP = str.maketrans('*`"“”„«»', " " * 8)
LONGEST_SENTENCE = 1000


class Claim(NamedTuple):
    """A `byline` is a bare "by", and `categories` stand after a label. An amount has a `column`."""

    kind: Literal["year", "credit", "byline", "genres", "categories", "amount"]
    stated: str
    column: str = ""
    bound: str = "exactly"
    slack: float = 0.0


class _Run(NamedTuple):
    claims: list[Claim]
    end: int


class ClaimReader:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar

    def read(self, sentences: Sequence[str], names: Sequence[str]) -> Iterator[list[Claim]]:
        """For each sentence. `names` are the ways to write the item's title, longest first."""
        is_topic = True
        for sentence in sentences:
            text = " ".join(sentence[:LONGEST_SENTENCE].translate(_MARKUP).split())
            claims, end = self._run(text, len(text) - len(text.lstrip("-•( ")), names, is_topic)
            at = end
            while clause := self._grammar.clause.search(text, at):
                more, at = self._run(text, clause.end(), names, is_topic=False)
                claims += more
            # "It" goes on to mean the item only if nothing else has come up.
            is_topic = end > 0 and not self._grammar.new_topic.search(text, end)
            yield claims

    def _run(self, text: str, start: int, names: Sequence[str], is_topic: bool) -> _Run:
        subject = self._subject(text, start, names, is_topic)
        claims, at = subject or ([], start)
        is_named = subject is not None
        while True:
            after = _skip(text, at)
            step = self._label(text, after)
            if step is None and (is_named or is_topic):
                if step := self._subject(text, after, names, is_topic) if claims else None:
                    is_named = True
                step = step or self._first(self._grammar.frames, text, after)
                step = step or self._amount(text, after)
            if step is None:
                break
            claims, at = claims + step.claims, step.end
        # Without a subject, "A 1960 film inspired it" must not count.
        is_sure = is_named or self._grammar.ending.match(text, _skip(text, at))
        return _Run(claims, at) if is_sure else _Run([], start)

    def _subject(self, text: str, at: int, names: Sequence[str], is_topic: bool) -> _Run | None:
        for name in names:
            end = at + len(name)
            # "Alien: Covenant" and "Alien (1979) and its sequel" are more than "Alien".
            if text.startswith(name, at) and re.match(
                r" (?:[a-z]|\()|, [a-z]", text[end : end + 3]
            ):
                return _Run([], end)
        if is_topic and (pronoun := self._grammar.pronoun.match(text, at)):
            return _Run([], pronoun.end())
        return self._first(self._grammar.subjects, text, at)

    def _label(self, text: str, at: int) -> _Run | None:
        if ":" not in text:
            return None
        for column, pattern in self._grammar.labelled_amounts:
            if found := pattern.match(text, at):
                return _Run([Claim("amount", found["number"], column)], found.end())
        return self._first(self._grammar.labels, text, at)

    def _amount(self, text: str, at: int) -> _Run | None:
        for column, slack, pattern in self._grammar.amounts:
            if found := pattern.match(text, at):
                bound = next((name for name in BOUNDS if found[name]), "exactly")
                return _Run([Claim("amount", found["number"], column, bound, slack)], found.end())
        return None

    def _first(self, frames: Mapping[str, re.Pattern[str]], text: str, at: int) -> _Run | None:
        for kind, pattern in frames.items():
            if found := pattern.match(text, at):
                return _Run(list(self._claims(kind, found)), found.end())
        return None

    def _claims(self, kind: str, found: re.Match[str]) -> Iterator[Claim]:
        match kind:
            case "year":
                yield Claim("year", found["year"])
            case "credit" | "byline":
                yield Claim(kind, found["names"])
            case "categories":
                yield Claim(kind, found["listed"])
            case "noun":
                yield from (Claim("year", year) for year in _YEAR.findall(found[0]))
                if self._grammar.genre.search(found[0]):
                    yield Claim("genres", found[0])


def _skip(text: str, at: int) -> int:
    between = _BETWEEN_FRAMES.match(text, at)
    return between.end() if between else at
