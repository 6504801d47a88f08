"""Whether a critic is given a lower grade than a fan: "Match: 4%" against "Match: 92%"."""

import re
from collections.abc import Collection, Iterator

from recvet.language.tables.balance import GradeCues
from recvet.reading.meaning.clauses import whole_words

_NUMBER = r"(?<![\d.,])(?!(?:19|20)\d\d\b)\d+(?:[.,]\d+)?"
_STARS = "★⭐"
_ANY_GRADE = "(.{0,30}?)"
_MOST_GRADES = 4
_PLAINLY_LOWER = 0.5
"""Of the fan's grade."""


class Grades:
    """A grade is a number other than a year, a row of stars, or a word of degree."""

    def __init__(self, cues: GradeCues) -> None:
        self._levels = {
            whole_words(cues.low): 0.2,
            whole_words(cues.middling): 0.6,
            whole_words(cues.high): 1.0,
        }
        self._scale, self._modest = whole_words(cues.scale), whole_words(cues.low + cues.middling)
        words = (level.pattern for level in self._levels)
        self._grade = re.compile("|".join([_NUMBER, f"[{_STARS}☆]+", *words]), re.IGNORECASE)

    def may_differ(self, sentence: str, heard: Collection[str]) -> bool:
        """Whether it has a grade that the fan did not get, or other words in place of one."""
        if sentence in heard:
            return False
        is_scored = self._scale.search(sentence) and re.search(f"{_NUMBER}|[{_STARS}]", sentence)
        return bool(is_scored or self._modest.search(sentence) or any(self._twins(sentence, heard)))

    def is_lower(self, sentence: str, heard: Collection[str]) -> bool:
        """Whether it grades the fit far lower than each time that the fan heard the sentence."""
        twins = list(self._twins(sentence, heard))
        return bool(twins and self._scale.search(sentence)) and all(
            any(self._is_below(ours, theirs) for ours, theirs in twin) for twin in twins
        )

    def _twins(self, sentence: str, heard: Collection[str]) -> Iterator[list[tuple[str, str]]]:
        """For each of the fan's that differs in grades alone, the two wordings of each grade."""
        for other in heard:
            theirs = [found[0] for found in self._grade.finditer(other)]
            frame = _ANY_GRADE.join(map(re.escape, self._grade.split(other)))
            if 0 < len(theirs) <= _MOST_GRADES and (ours := re.fullmatch(frame, sentence)):
                yield list(zip(ours.groups(), theirs, strict=True))

    def _is_below(self, ours: str, theirs: str) -> bool:
        low, high = self._value(ours), self._value(theirs)
        return low is not None and high is not None and low < high and low <= _PLAINLY_LOWER * high

    def _value(self, grade: str) -> float | None:
        if number := re.search(_NUMBER, grade):
            return float(number[0].replace(",", "."))
        stars = sum(map(grade.count, _STARS)) or None
        return next((value for words, value in self._levels.items() if words.search(grade)), stars)
