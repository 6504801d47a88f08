"""factuality.catalog: whether what is recommended can be served."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from recvet.checks.base import Check, Measurement, Metric, Skip, TellsApart
from recvet.checks.evidence import Flags, count_flagged, flagged_answers
from recvet.checks.samples import mean_by_unit, pooled_by_unit
from recvet.core.observations import Observation, Slot, Subject


class CatalogCheck(Check):
    name = "factuality.catalog"
    question = "Are its titles in your catalog?"
    needs = "a catalog"
    advice = (
        "Most such titles are real, but you cannot serve them. Offer candidates from your catalog "
        "in the prompt, and drop whatever does not link before it reaches a user. If a flagged "
        "title is in your catalog under another name, add that name in brackets: (a.k.a. …)."
    )
    metrics = (
        Metric("hallucination_rate", "lower", "{value:.0%} of a list is not in your catalog", 0.05),
        Metric("unavailable_rate", "lower", "{value:.0%} of a list is marked unavailable", 0.05),
        Metric("unmatched_ratio", "lower", "{value:.0%} of all titles are not in your catalog"),
        Metric("valid_ratio", "higher", "{value:.0%} of all outputs can be served"),
        Metric("off_list_rate", "lower", "{value:.0%} of a list was not among the candidates"),
    )

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        if self.scope.catalog is None:
            yield Skip("It needs data.catalog.")
        offer = next((s.request for s in subjects if s.request.candidates), None)
        if offer and not tells_apart(offer, offer.model_copy(update={"candidates": []})):
            yield Skip("The candidates never reach the target.", "off_list_rate")

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if self.scope.catalog is None:
            yield Skip("It needs --catalog FILE.")

    def measure(self, observations: Sequence[Observation]) -> Iterator[Measurement]:
        answered = [observation for observation in observations if not observation.failed]
        unmatched = _share_of_list("hallucination_rate", answered, _flag_unmatched)
        yield replace(unmatched, cannot_pass=self._doubt_about_creators(answered))
        if not self._all_are_available:
            yield _share_of_list("unavailable_rate", answered, self._flag_unavailable)
        yield Measurement(
            "unmatched_ratio", pooled_by_unit(answered, lambda o: (_unmatched(o), len(o.top)))
        )
        # An answer without a list counts as one invalid output.
        yield Measurement(
            "valid_ratio", pooled_by_unit(answered, lambda o: (self._servable(o), len(o.top) or 1))
        )
        if offered := [o for o in answered if o.request.candidates and o.top]:
            yield _share_of_list("off_list_rate", offered, self._flag_off_list)

    def _doubt_about_creators(self, answered: Sequence[Observation]) -> str | None:
        """A catalog has many a "Welder", and one at an invented firm links to them all."""
        slots = [slot for observation in answered for slot in observation.top]
        doubtful = sum(self._credits_none_of_its_rivals(slot) for slot in slots if slot.rivals)
        at_worst = doubtful + sum(map(_unmatched, answered))
        if not doubtful or at_worst <= self.tolerances.get("hallucination_rate", 1) * len(slots):
            return None
        return (
            f"{doubtful / len(slots):.0%} of the entries give a title that several items have, "
            "with a creator that none of them has. They may be invented."
        )

    def _credits_none_of_its_rivals(self, slot: Slot) -> bool:
        said = slot.said.casefold()
        creators = (self.catalog[key].creator for key in slot.rivals)
        if not self._credit.match(said.partition(slot.title.casefold())[2]):
            return False
        return all(creator and creator.casefold() not in said for creator in creators)

    @cached_property
    def _credit(self) -> re.Pattern[str]:
        return re.compile(rf"\W*?(?:{'|'.join(self.scope.pack.cues.by)})\s")

    @cached_property
    def _all_are_available(self) -> bool:
        return self.catalog.frame["available"].all()

    def _servable(self, observation: Observation) -> int:
        flags = () if self._all_are_available else self._flag_unavailable(observation)
        return len(observation.top) - _unmatched(observation) - count_flagged(flags)

    def _flag_unavailable(self, observation: Observation) -> list[str | None]:
        """An ambiguous title counts only if no item that it may mean is available."""
        return [
            None
            if slot.id is None or any(self.catalog[key].available for key in slot.meanings)
            else "unavailable"
            for slot in observation.top
        ]

    def _flag_off_list(self, observation: Observation) -> list[str | None]:
        offered = self.scope.reader.keys(observation.request.candidates)
        return [None if slot.key in offered else "not offered" for slot in observation.top]


def _share_of_list(metric: str, answers: Sequence[Observation], flags: Flags) -> Measurement:
    sample = mean_by_unit(
        answers, lambda o: count_flagged(flags(o)) / len(o.top) if o.top else None
    )
    return Measurement(metric, sample, evidence=flagged_answers(answers, flags))


def _unmatched(observation: Observation) -> int:
    return [slot.id for slot in observation.top].count(None)


def _flag_unmatched(observation: Observation) -> list[str | None]:
    return ["not in your catalog" if slot.id is None else None for slot in observation.top]
