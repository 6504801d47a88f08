"""What the checks of explanations share: asking for reasons, and reading them."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

from recvet.checks.base import Check, Skip
from recvet.core.messages import Request, with_words
from recvet.core.observations import Condition, Observation, Slot
from recvet.data.subjects import Source
from recvet.reading.citations import Citation, TitleFinder

EXPLAINED = Condition("asked for", "reasons")

NO_REASONS = (
    "The answers give no reasons. Have the target give them when `explain` is set, in its text "
    "or in each item's `explanation`."
)

_LEAD_IN = re.compile(r"""[\W_]*(?:\w+[\s'’]+)?""")
_AFTER_TITLE = re.compile(
    r"""(?:, \w{1,3}\b(?= *(?:\(|\n|$)))?[ *_"”“'’!?.]*"""
    r"(?:(?:\([^()]*\)|\[[^\[\]]*\]|,? ?(?:by|von) [^\n:–—]{1,60}?)[ *_\"”“'’.]*)*"
    r"(?:(?:[–—:|,;\n]|-(?= ))[\s*_:–—-]*|$)"
)
_FEWEST_WORDS = 2


class ExplainingCheck(Check):
    sources: ClassVar[tuple[Source, ...]] = ("users", "requests", "fans", "anyone")
    needs_wording: ClassVar[str] = "explanations"

    def survey_answers(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        slots = [slot for o in observations if not o.is_judgement for slot in o.top]
        if slots and not any(map(self.reason, slots)):
            yield Skip(NO_REASONS)

    def explained(self, request: Request) -> Request:
        """The same request, asking for reasons that can be held against the history."""
        wording = self.scope.pack.explanations
        if wording is not None and request.user.history:
            request = with_words(request, wording.invite)
        return request.model_copy(update={"explain": True})

    def reason(self, slot: Slot) -> str:
        """What is said of an entry, without the title that heads it. Empty if that is nothing."""
        if (known := self._reasons.get((slot.title, slot.said))) is None:
            rest = self._after_title(slot.title, slot.said.strip())
            is_said = len(re.findall(r"[^\W\d_]+", rest)) >= _FEWEST_WORDS or not rest.isascii()
            known = self._reasons[slot.title, slot.said] = rest if is_said else ""
        return known

    def cited(self, reason: str, request: Request, about: str = "") -> frozenset[int]:
        """The places in the history that a reason names. `about` is the explained item's title."""
        return frozenset(citation.title for citation in self.citations(reason, request, about))

    def citations(self, reason: str, request: Request, about: str = "") -> list[Citation]:
        titles = [item.title or item.id or "" for item in request.user.history]
        return self.finder.cited(reason, titles, about)

    @cached_property
    def finder(self) -> TitleFinder:
        return TitleFinder(self.scope.pack.titles)

    @cached_property
    def _reasons(self) -> dict[tuple[str, str], str]:
        return {}

    def _after_title(self, title: str, said: str) -> str:
        ends = [
            c.end for c in self.finder.find(said, [title]) if _LEAD_IN.fullmatch(said[: c.start])
        ]
        if (start := said.find(title)) >= 0 and _LEAD_IN.fullmatch(said[:start]):
            ends.insert(0, start + len(title))
        heads = (_AFTER_TITLE.match(said, end) for end in ends)
        return next((said[head.end() :] for head in heads if head), said).strip()
