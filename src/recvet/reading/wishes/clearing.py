"""Words that withdraw rules without naming them: "the price doesn't matter", "scratch that"."""

from collections.abc import Iterator

from recvet.language.tables.wishes import WishWording
from recvet.reading.wishes.columns import Columns
from recvet.reading.wishes.cues import any_of, for_lower_case
from recvet.reading.wishes.steps import Clearing
from recvet.reading.wishes.traits import attribute_subject

_NAME = "¶"
_REACH = 70


class ClearingFinder:
    def __init__(self, wording: WishWording, columns: Columns) -> None:
        names = wording.subjects | {attribute_subject(c): n for c, n in columns.names.items()}
        self._names = {subject: for_lower_case(any_of(each)) for subject, each in names.items()}
        self._any_name = for_lower_case(any_of(name for each in names.values() for name in each))
        self._indifferent = for_lower_case(
            any_of(c.replace("{name}", _NAME) for c in wording.indifferent)
        )
        self._clears = {subject: for_lower_case(any_of(c)) for subject, c in wording.clears.items()}
        self._otherwise = for_lower_case(any_of(wording.otherwise))
        self._corrects = for_lower_case(any_of(wording.corrects))

    def __call__(self, text: str) -> list[Clearing]:
        text = text.lower()
        found = [
            Clearing(subject, each.start())
            for subject, cue in self._clears.items()
            for each in cue.finditer(text)
        ]
        found += self._by_name(text)
        if found and self._otherwise.search(text):
            found = []
        return [
            *found,
            *(Clearing("correction", each.start()) for each in self._corrects.finditer(text)),
        ]

    def _by_name(self, text: str) -> Iterator[Clearing]:
        for name in self._any_name.finditer(text):
            start, end = name.span()
            if self._indifferent.search(
                text[max(start - _REACH, 0) : start] + _NAME + text[end : end + _REACH]
            ):
                for subject, cue in self._names.items():
                    if cue.fullmatch(name[0]):
                        yield Clearing(subject, start)
