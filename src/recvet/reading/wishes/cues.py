"""A language's cues, compiled."""

import re
from collections.abc import Iterable

from recvet.core.errors import InputError
from recvet.language.tables.wishes import StanceCues, WishWording

THING = "§"
"""Stands for a mention, so that the words of a title are not read as the sentence's own."""
REACH = 60
"""The most characters from a cue's start to the words that it goes with."""

_EDGE = r"(?:(?<!\w)|(?!\w))"
_CAPITAL = re.compile(r"(?<!\\)(?!P<)[A-ZÄÖÜ]")


def any_of(cues: Iterable[str]) -> str:
    """Whole words only. A cue may also open with a mark, as "-free" does."""
    return rf"{_EDGE}(?:{'|'.join(cues) or '(?!)'})(?!\w)"


def compiled(pattern: str, flags: int = re.IGNORECASE) -> re.Pattern[str]:
    try:
        return re.compile(pattern, flags)
    except re.error as error:
        raise InputError(
            f"A cue in the language pack is no regular expression: {error.msg}."
        ) from None


def for_lower_case(pattern: str) -> re.Pattern[str]:
    """For texts in lower case. A long list of cues runs several times faster so."""
    return compiled(_CAPITAL.sub(lambda capital: capital[0].lower(), pattern), 0)


class Cues:
    """`before`, `after` and `figurative` are for texts in lower case."""

    def __init__(self, wording: WishWording) -> None:
        filler, connector = any_of(wording.fillers), any_of(wording.connectors)
        padding = rf"(?:[\s\"“”„*]|{filler}){{0,12}}"
        goes_on = any_of([*wording.connectors, *wording.relatives])
        before = rf"{_EDGE}(?:{_by_kind(wording.before)})"
        self.before = for_lower_case(before)
        self.after = for_lower_case(_by_kind(wording.after, lead=f"{padding}?{_EDGE}"))
        self.breaks = compiled(rf"[.!?;\n–—…(]|,(?! {goes_on})|\s-\s|{any_of(wording.breaks)}")
        self.joins = compiled(rf"{padding}(?:-?(?:[,/+]|{connector}){padding}){{1,2}}")
        self.connector = compiled(connector)
        self.either = compiled(any_of(wording.either))
        self.afresh = compiled(rf", {any_of(wording.articles)}")
        self.opening = compiled(rf"(?:\W|\d+\b|{filler}|{any_of(wording.openers)}){{0,24}}")
        self.sequel = compiled(
            rf"{padding}?(?:[^\w\s']|\n|$|{connector}|{any_of(wording.sequels)})"
        )
        self.phrase_end = compiled(rf" ?(?:[.,;!?)\n]|$|{connector}|{any_of(wording.phrase_ends)})")
        self.predicate = compiled(rf"{padding}?{any_of(wording.predicates)}")
        self.please = compiled(rf"{padding}? {any_of(wording.pleas)}")
        self.adds = compiled(any_of(wording.adds))
        self.pronoun = compiled(any_of(wording.pronouns))
        self.figurative = for_lower_case(any_of(wording.figurative))
        self.credits = compiled(rf"{any_of(wording.credits)} $")
        self.works = compiled(rf"[ -]{any_of(wording.works)}")
        self.title_leads = compiled(rf"{any_of(wording.title_leads)}\s+")
        self.year = compiled(rf"(?:{any_of(wording.credits)} )?\b(?P<year>\d{{4}})\b(?!\))")
        self.ordinals = [
            compiled(
                any_of(wording.ordinal).replace("{word}", word).replace("{number}", str(number))
            )
            for number, word in enumerate(wording.ordinals, 1)
        ]
        self.refers = compiled("|".join([self.pronoun.pattern, r"\d", *wording.ordinals]))
        self._leads = for_lower_case(rf"{before}{padding}$")
        self._filler = compiled(filler)

    def go_with(self, text: str, start: int, end: int) -> bool:
        """Whether a cue stands right before or after these words."""
        lead, rest = (
            text[max(start - REACH, 0) : start].lower(),
            text[end : end + 2 * REACH].lower(),
        )
        return bool(self._leads.search(lead) or self.after.match(rest))

    def is_own_word(self, word: str) -> bool:
        return bool(self.before.fullmatch(word.lower()) or self._filler.fullmatch(word))


def _by_kind(cues: StanceCues, lead: str = "") -> str:
    return "|".join(rf"(?P<{kind}>{lead}(?:{'|'.join(each)})(?!\w))" for kind, each in cues if each)
