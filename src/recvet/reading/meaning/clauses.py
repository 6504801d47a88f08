"""What one clause of a reason is about, and which side it takes."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from recvet.language.tables.reasons import ReasonWording
from recvet.reading.answers.talk import any_of

LIKING, QUALITY = "liking", "quality"

_STOP = r"[.!?]+(?=\s|$)|[;:\n()–—]|\s-\s"
_CONTRACTION = re.compile(r"'(?:s|ll|d|ve|re|m)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]{2,}")
_REMEMBERED = 2**15


class Clause(NamedTuple):
    """`words` are those that are no filler, and `topic` those that also name no end of a scale.

    `leanings` pairs each scale that it speaks of with whether it says "high", negation included.
    """

    text: str
    words: tuple[str, ...]
    topic: tuple[str, ...]
    aspects: frozenset[str]
    leanings: frozenset[tuple[str, bool]]
    is_negated: bool

    def opposed_scales(self, other: "Clause") -> set[str]:
        return {scale for scale, is_high in self.leanings if (scale, not is_high) in other.leanings}


def whole_words(patterns: Sequence[str]) -> re.Pattern[str]:
    return any_of(patterns, r"(?<!\w){}(?!\w)")


class ClauseReader:
    def __init__(self, wording: ReasonWording) -> None:
        cues = wording.cues
        joint, subject = (whole_words(words).pattern for words in (cues.joint, cues.subject))
        self._any_joint = re.compile(f"{_STOP}|,|{joint}", re.IGNORECASE)
        self._new_subject = re.compile(
            rf"{_STOP}|(?:,\s*(?:{joint})?|{joint},?)\s*(?={subject})", re.IGNORECASE
        )
        self._filler, self._negation = whole_words(cues.filler), whole_words(cues.negation)
        self._aspects = {name: whole_words(words) for name, words in wording.aspects.items()}
        self._poles = {
            (scale, is_high): whole_words(poles.high if is_high else poles.low)
            for scale, poles in wording.scales.items()
            for is_high in (True, False)
        }
        self.read = lru_cache(_REMEMBERED)(self._read)

    def fragments(self, text: str) -> list[str]:
        """Cut at every joint, so that "good acting and music" gives two reasons."""
        return _trimmed(self._any_joint.split(text))

    def statements(self, text: str) -> list[str]:
        """Cut only where a new subject starts, so that each piece can be true or false."""
        return _trimmed(self._new_subject.split(text))

    def _read(self, text: str) -> Clause:
        is_negated = len(self._negation.findall(text)) % 2 == 1
        poles = {pole: words for pole, words in self._poles.items() if words.search(text)}
        neutral = text
        for words in poles.values():
            neutral = words.sub(" ", neutral)
        return Clause(
            text,
            self._content(text),
            self._content(self._negation.sub(" ", neutral)),
            frozenset(name for name, words in self._aspects.items() if words.search(text)),
            frozenset((scale, is_high != is_negated) for scale, is_high in poles),
            is_negated,
        )

    def _content(self, text: str) -> tuple[str, ...]:
        return tuple(_WORD.findall(self._filler.sub(" ", _CONTRACTION.sub("", text)).lower()))


def _trimmed(pieces: list[str]) -> list[str]:
    return [text for piece in pieces if (text := piece.strip(" ,*_\"'“”„\t"))]
