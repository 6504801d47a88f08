"""What a finder gives, and where a text names years."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from recvet.language.tables.wishes import YearCues
from recvet.reading.wishes.cues import any_of, compiled
from recvet.reading.wishes.traits import Trait, Years

WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")

_LAST_DECADE_OF_OUR_CENTURY = 20


class Mention(NamedTuple):
    """`trait` is None for a title that the catalog lacks.

    One that `is_doubtful` may be an everyday word or someone's name, and needs a cue beside it.
    """

    start: int
    end: int
    trait: Trait | None
    is_doubtful: bool = False


Finder = Callable[[str], Iterator[Mention]]


class YearFinder:
    def __init__(self, cues: YearCues) -> None:
        self._decades = [(compiled(name), year) for name, year in cues.decades.items()]
        self._parts = [(compiled(any_of([cue])), ends) for cue, ends in cues.parts.items()]
        part = rf"(?:(?:{'|'.join(cues.parts) or '(?!)'})[ -])?"
        names = "|".join(cues.decades) or "(?!)"
        decade = rf"{part}(?:'?(?:19|20)?\d0{cues.decade_ending}|(?:{names})n?)"
        self._when = compiled(rf"{decade}|(?:18|19|20)\d\d")
        self._is_dated = compiled(rf"\d0|(?:18|19|20)\d\d|{names}").search
        when = rf"{cues.lead}(?:{self._when.pattern})"
        self._patterns = {
            relation: compiled(any_of(cue.replace("{when}", when) for cue in each))
            for relation, each in cues
            if isinstance(each, list)
        } | {"decade": compiled(any_of([decade]))}

    def __call__(self, text: str) -> Iterator[Mention]:
        is_dated = self._is_dated(text) and self._when.search(text)
        for relation, pattern in self._patterns.items() if is_dated else ():
            for found in pattern.finditer(text):
                ends = [end for when in self._when.findall(found[0]) for end in self._ends(when)]
                first, last = min(ends), max(ends)
                span = {
                    "before": (None, first - 1),
                    "until": (None, last),
                    "after": (last + 1, None),
                    "since": (first, None),
                }.get(relation, (first, last))
                yield Mention(*found.span(), Years(first=span[0], last=span[1]))

    def _ends(self, when: str) -> tuple[int, int]:
        if when.isdigit():
            return int(when), int(when)
        if digits := re.search(r"\d+", when):
            first = int(digits[0])
            if first < 100:
                first += 2000 if first <= _LAST_DECADE_OF_OUR_CENTURY else 1900
        else:
            first = next(year for name, year in self._decades if name.search(when))
        start, end = next((ends for cue, ends in self._parts if cue.match(when)), (0, 9))
        return first + start, first + end
