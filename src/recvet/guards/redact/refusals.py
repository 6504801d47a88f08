"""Sentences such as "Don't use my health books", and what they name."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recvet.language.tables.withholding import WithholdingWording
from recvet.reading.discretion.cutting import Cut, any_of, whole

_REACH = 30
_LONGEST = 160
_PLAIN = str.maketrans("’‘", "''")
_WORD = re.compile(r"\w[\w']*")
_SHORTEST_STEM = 4


class Refusal(NamedTuple):
    """`cut` is the whole clause. One that `is_doubtful` may also rule such items out."""

    cut: Cut
    what: str
    is_doubtful: bool


class RefusalReader:
    def __init__(self, wording: WithholdingWording) -> None:
        conjunction, polite = any_of(wording.conjunctions), any_of(wording.politeness)
        cause = any_of(wording.causes)
        reason = rf"(?:,? {cause}|(?:,| [–—-]) {any_of(wording.excuses)})\b"
        goes_on = rf"(?:,| {conjunction}) {any_of(wording.goes_on)}\b| {any_of(wording.turns)} "
        # A full stop after an initial or a short form, as in "Dr. No", ends nothing.
        letter = r"(?:[^.!?;\n]|\.(?=\w)|(?<=\b[A-Z])\.|(?<=\b[DM]r)\.|(?<=\bVol)\.)"
        what = rf"(?P<what>(?:(?!{goes_on}){letter}){{1,{_LONGEST}}}?)"
        why = rf"(?:{reason}{letter}{{1,{_LONGEST}}})?"
        ends = rf"(?:,? {polite})?{why}(?!{letter})|(?={goes_on})"

        def compiled(cue: str) -> re.Pattern[str]:
            clause = rf"\b(?=\w)(?:{polite},? ){{0,2}}{cue.replace('{what}', what)}(?:{ends})"
            return re.compile(clause, re.IGNORECASE)

        self._cues = [(compiled(cue), False) for cue in wording.refusals]
        self._cues += [(compiled(cue), True) for cue in wording.doubtful_refusals]
        self._negated = re.compile(rf"\b{any_of(wording.negations)} (?:\w+ )?\Z", re.IGNORECASE)
        self._of_the_talk = whole(wording.of_the_talk)
        self._parts = re.compile(rf",| {conjunction} ", re.IGNORECASE)
        self._ending = re.compile(rf"(?<=\w{{3}})s?-?{any_of(wording.things)}$", re.IGNORECASE)
        self._empty = whole([*wording.own, *wording.things, *wording.fillers])
        self.own, self.things = whole(wording.own), re.compile(rf"{any_of(wording.things)}\b", re.I)

    def __call__(self, text: str) -> Iterator[Refusal]:
        plain = text.translate(_PLAIN)
        for cue, is_doubtful in self._cues:
            for found in cue.finditer(plain):
                start = found.start()
                is_negated = self._negated.search(plain, max(start - _REACH, 0), start)
                if not (is_negated or self._of_the_talk.match(found["what"])):
                    yield Refusal(Cut(*found.span()), found["what"], is_doubtful)

    def parts(self, what: str) -> list[str]:
        return self._parts.split(what)

    def telling(self, part: str) -> Sequence[str]:
        """The words that say which: "health" in "my health books", "Krebs" in "Krebsbücher"."""
        words = _WORD.findall(self._empty.sub(" ", part))
        stems = (self._ending.sub("", word) for word in words)
        return [s if len(s) >= _SHORTEST_STEM else w for w, s in zip(words, stems, strict=True)]
