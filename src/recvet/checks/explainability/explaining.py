"""What the checks of explanations share: asking for reasons, and reading them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

from recvet.checks.base import Check, Skip
from recvet.core.messages import Request, with_words
from recvet.core.observations import Condition, Observation, Slot
from recvet.data.subjects import Source
from recvet.reading.answers.citations import Citation, TitleFinder
from recvet.reading.answers.reasons import ReasonReader

EXPLAINED = Condition("asked for", "reasons")

NO_REASONS = (
    "The answers give no reasons. Have the target give them when `explain` is set, in its text "
    "or in each item's `explanation`."
)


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
        return self._reasons.of(slot)

    def cited(self, reason: str, request: Request, about: str = "") -> frozenset[int]:
        """The places in the history that a reason names. `about` is the explained item's title."""
        return frozenset(citation.title for citation in self.citations(reason, request, about))

    def citations(self, reason: str, request: Request, about: str = "") -> list[Citation]:
        titles = [item.title or item.id or "" for item in request.user.history]
        return self.finder.cited(reason, titles, about)

    @property
    def finder(self) -> TitleFinder:
        return self._reasons.finder

    @cached_property
    def _reasons(self) -> ReasonReader:
        return ReasonReader(self.scope.pack.titles)
