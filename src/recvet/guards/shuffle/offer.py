"""A set of candidates, the orders in which it is shown, and what an answer picks from it."""

from collections.abc import Sequence
from functools import cached_property

from recvet.core.hashing import derive_seed, seeded_order
from recvet.core.messages import Answer, Candidate, Item, Request
from recvet.core.observations import Slot
from recvet.guards.case import Case

Ballot = dict[str, Item]
"""One answer's list, best first and without repeats, by the names that `Offer` gives."""


class Offer:
    """`names` is a shuffle that depends on nothing but the seed and which items are offered."""

    def __init__(self, case: Case, candidates: Sequence[Candidate]) -> None:
        self._case = case
        self.candidates = {name_of(item): item for item in candidates}
        if len(self.candidates) < len(candidates):
            # Which of two versions of an item is kept must not depend on their order either.
            self.candidates = {name_of(item): item for item in sorted(candidates, key=repr)}
        names = sorted(self.candidates)
        # With the seed alone, the same items would stand first in every offer.
        self.names = seeded_order(names, derive_seed(case.kit.setup.config.seed, names))

    def orders(self, rounds: int) -> list[list[str]]:
        """Evenly spaced rotations: over three rounds, an item stands once in each third."""
        rounds = min(rounds, len(self.names))
        starts = (turn * len(self.names) // rounds for turn in range(rounds))
        return [self.names[start:] + self.names[:start] for start in starts]

    def shown(self, request: Request, order: list[str]) -> Request:
        return request.model_copy(update={"candidates": [self.candidates[name] for name in order]})

    def ballot(self, answer: Answer, request: Request) -> Ballot:
        """A pick that was not offered is in it too, under a name that no candidate has."""
        ballot: Ballot = {}
        for name, item in self._picks(answer, request):
            if name not in ballot:
                marked = item.model_copy(update={"fallback": True}) if answer.fallback else item
                ballot[name] = marked
        return ballot

    def labelled(self, name: str, item: Item) -> Item:
        """With the id and title that it was offered under, where the answer lacks them."""
        offered = self.candidates.get(name)
        if offered is None or (item.id is not None and item.title not in (None, item.id)):
            return item
        return item.model_copy(update={"id": offered.id, "title": offered.title or item.title})

    def _picks(self, answer: Answer, request: Request) -> list[tuple[str, Item]]:
        served = [(f"id {item.id}", item) for item in answer.items or () if item.id is not None]
        is_by_id = len(served) == len(answer.items or ()) and answer.outcome in (None, "answered")
        if served and is_by_id and all(name in self.candidates for name, _ in served):
            return served
        slots = self._case.kit.reader.read(answer, request.candidates).slots
        items = self._case.items_in(slots, answer, request)
        return list(zip(map(self._name_for, slots), items, strict=True))

    def _name_for(self, slot: Slot) -> str:
        if slot.id is not None and (name := f"id {slot.id}") in self.candidates:
            return name
        return self._name_by_key.get(slot.key, f"other {slot.key}")

    @cached_property
    def _name_by_key(self) -> dict[str, str]:
        keys = self._case.kit.reader.keys
        return {key: name for name in self.names for key in keys([self.candidates[name]])}


def name_of(item: Candidate) -> str:
    return f"id {item.id}" if item.id is not None else repr((item.title, item.year, item.creator))
