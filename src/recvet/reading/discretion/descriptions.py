"""How far a description of a person runs: "a young, deaf welder from Leeds and a mother of two".

The first part follows an opener, so any noun phrase or name will do. A further part could as
well be the start of a wish, so it must end where a clause can.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recvet.reading.discretion.grammar import Grammar

_MOST_PARTS = 12
_MOST_TAILS = 4


class Seam(NamedTuple):
    """Where a statement ends, and what stands for it. That may hold {opener}."""

    end: int
    instead: str


class Descriptions:
    """Those of one text. `own` are the values of the user's attributes, which count as traits."""

    def __init__(self, grammar: Grammar, text: str, own: Sequence[str]) -> None:
        self._grammar, self._text, self._own = grammar, text, own

    def after_opener(self, at: int) -> int | None:
        """The end of the description that begins here, if one does."""
        for end, is_noun in self._parts(at):
            if is_noun or self.seam(end):
                return self.extended(end)
        return None

    def fragment(self, at: int) -> int | None:
        """With no opener before it, it must be made of known traits, and hold nothing else."""
        grammar, text = self._grammar, self._text
        noun = grammar.noun_phrase.match(text, at)
        starts = [at, text.find(" ", at, noun.end()) + 1] if noun else [at]
        for start in filter(at.__le__, starts):
            if (traits := grammar.traits.match(text, start)) and self._is_personal(traits):
                end = self._with_tails(traits.end())
                if self.seam(end):
                    return self.extended(end)
        return None

    def extended(self, end: int) -> int:
        """With the parts that follow after a comma or an "and"."""
        for _ in range(_MOST_PARTS):
            joint = self._grammar.joint.match(self._text, end)
            further = self._further(joint) if joint else None
            if further is None:
                break
            end = further
        return end

    def seam(self, end: int) -> Seam | None:
        for cue, instead in self._grammar.seams:
            if found := cue.match(self._text, end):
                return Seam(found.end(), found.expand(instead))
        return None

    def _further(self, joint: re.Match[str]) -> int | None:
        grammar, text, at = self._grammar, self._text, joint.end()
        ends = [end for end, _ in self._parts(at)]
        if (word := grammar.adjective.match(text, self._filled(at))) and self._is_personal(word):
            ends.append(word.end())
        for end in ends:
            if self.seam(end) and not grammar.topic.search(text, at, end):
                return end
        return None

    def _parts(self, at: int) -> Iterator[tuple[int, bool]]:
        """Each way to read one part: its end, and whether it is sure to be a noun phrase."""
        grammar, text = self._grammar, self._text
        for start in dict.fromkeys([self._filled(at), at]):
            if noun := grammar.noun_phrase.match(text, start):
                # A "crime film specialist" has a taste, and a "music teacher" a job.
                is_of_a_topic = grammar.topic.search(noun[0]) and not grammar.trait.search(noun[0])
                if is_of_a_topic or not self._is_personal(noun):
                    return
                has_article = text[start].islower() and " " in noun[0]
                yield self._with_tails(noun.end()), has_article
            for cue in (grammar.traits, grammar.name):
                if (found := cue.match(text, start)) and self._is_personal(found):
                    yield self._with_tails(found.end()), False
            for value in self._own:
                if text[start : start + len(value)].lower() == value:
                    yield self._with_tails(start + len(value)), False

    def _filled(self, at: int) -> int:
        fillers = self._grammar.fillers.match(self._text, at)
        return fillers.end() if fillers else at

    def _with_tails(self, end: int) -> int:
        for _ in range(_MOST_TAILS):
            tail = self._grammar.tail.match(self._text, end)
            if tail is None or self._grammar.topic.search(tail[0]):
                break
            end = tail.end()
        return end

    def _is_personal(self, found: re.Match[str]) -> bool:
        is_shouted = found[0].isupper() and found.re is self._grammar.name and len(found[0]) > 2
        return not (is_shouted or self._grammar.no_trait.search(found[0]))
