"""A language's cues, compiled."""

import re
from collections.abc import Iterable

from recvet.core.errors import InputError
from recvet.language.wishes import StanceCues, WishWording

THING = "§"
"""Stands for a mention, so that the words of a title are not read as the sentence's own."""
REACH = 60
"""The most characters from a cue's start to the words that it goes with."""


def any_of(cues: Iterable[str]) -> str:
    """Whole words only. A cue may also open with a mark, as "-free" does."""
    return rf"(?:(?<!\w)|(?!\w))(?:{'|'.join(cues) or '(?!)'})(?!\w)"


def compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise InputError(
            f"A cue in the language pack is no regular expression: {error.msg}."
        ) from None


class Cues:
    def __init__(self, wording: WishWording) -> None:
        filler, connector = any_of(wording.fillers), any_of(wording.connectors)
        padding = rf"(?:[\s\"“”„*]|{filler}){{0,12}}"
        self.before = compiled(_by_kind(wording.before))
        self.after = compiled(rf"{padding}?(?:{_by_kind(wording.after)})")
        self.breaks = compiled(rf"[.!?;\n–—]|,(?! {connector})|\s-\s|{any_of(wording.breaks)}")
        self.padding = compiled(padding)
        self.joins = compiled(rf"{padding}(?:-?(?:[,/]|{connector}){padding}){{1,2}}")
        self.connector = compiled(connector)
        self.predicate = compiled(rf"{padding}?{any_of(wording.predicates)}")
        self.adds = compiled(any_of(wording.adds))
        self.pronoun = compiled(any_of(wording.pronouns))
        self._leads = compiled(rf"(?:{_by_kind(wording.before)}){padding}$")
        self.credits = compiled(rf"{any_of(wording.credits)} $")
        self.title_leads = compiled(rf"{any_of(wording.title_leads)}\s+$")
        self.clears = {kind: compiled(any_of(cues)) for kind, cues in wording.clears.items()}
        self.year = compiled(rf"(?:{any_of(wording.credits)} )?\b(?P<year>\d{{4}})\b(?!\))")
        self.ordinals = [
            compiled(
                any_of(wording.ordinal).replace("{word}", word).replace("{number}", str(number))
            )
            for number, word in enumerate(wording.ordinals, 1)
        ]

    def go_with(self, text: str, start: int, end: int) -> bool:
        """Whether a cue stands right before or after these words."""
        before = self._leads.search(text, max(start - REACH, 0), start)
        return bool(before or self.after.match(text, end))


def _by_kind(cues: StanceCues) -> str:
    return "|".join(f"(?P<{kind}>{any_of(each)})" for kind, each in cues)
