"""One request on its way through the guards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from recvet.core.messages import Answer, Item, Request, User
from recvet.core.observations import Slot
from recvet.guards.kit import Kit
from recvet.reading.wishes.rules import Wishes
from recvet.recommenders.inventory import Mask, Past, Rows
from recvet.recommenders.ranker import Scores, best


@dataclass(eq=False)
class Case:
    """`asked` is the request as it came. `remembered` holds the user's standing wishes."""

    kit: Kit
    asked: Request
    remembered: Wishes = field(default_factory=Wishes)
    changes: list[dict[str, Any]] = field(default_factory=list)
    _pasts: list[tuple[User, Past]] = field(default_factory=list)
    _merits: list[tuple[Request, Scores]] = field(default_factory=list)
    _usable: Past | None = None
    _unknown: set[str] = field(default_factory=set)

    @cached_property
    def allowed(self) -> Mask:
        """By catalog row: available, new to the user, offered if any were, and within the rules."""
        return self.kit.inventory.allowed(self.asked, self.past(self.asked.user))

    def narrow(self, mask: Mask) -> None:
        """From now on no guard adds an item outside the mask, not even as a fallback."""
        self.allowed = self.allowed & mask

    def conceal(self, usable: Past) -> None:
        """From now on the retriever's scores and reasons rest on this part of the history alone."""
        self._usable = usable
        self._merits.clear()

    def past(self, user: User) -> Past:
        for known, past in self._pasts:
            if known is user:
                return past
        self._pasts.append((user, self.kit.inventory.past(user)))
        return self._pasts[-1][1]

    def usable_past(self, user: User) -> Past:
        """Without what is concealed."""
        return self._usable or self.past(user)

    def merit(self, request: Request) -> Scores:
        """The retriever's score of each row, from no more than this request tells."""
        for known, scores in self._merits:
            if known.user is request.user and known.messages is request.messages:
                return scores
        retriever = self.kit.retriever
        scores = retriever.merit(retriever.taste(request, self.usable_past(request.user)))
        self._merits.append((request, scores))
        return scores

    def spare(
        self, request: Request, size: int, taken: Iterable[Item] = (), within: Mask | None = None
    ) -> Rows:
        """The retriever's best allowed rows, but for those that are `taken`."""
        if size <= 0:
            return np.empty(0, np.intp)
        free = self.allowed.copy() if within is None else self.allowed & within
        free[self.rows(taken)] = False
        return best(self.merit(request), free, size)

    def fallback_items(self, request: Request, rows: Rows) -> list[Item]:
        """Marked as none of the model's work, and with the retriever's reasons if asked for."""
        if not len(rows):
            return []
        retriever = self.kit.retriever
        reasons = retriever.explanations(request, rows, self._usable)
        return [
            retriever.item(int(row), explanation=reason, fallback=True)
            for row, reason in zip(rows, reasons, strict=True)
        ]

    def items(self, answer: Answer, request: Request) -> list[Item]:
        """The answer's list, in whatever form it came. An item has an id only if it is in the
        catalog, and then has the catalog's title too."""
        if answer.items and all(map(self._is_linked, answer.items)):
            return answer.items
        slots = self.kit.reader.read(answer, request.candidates).slots
        return self.items_in(slots, answer, request)

    def items_in(self, slots: Sequence[Slot], answer: Answer, request: Request) -> list[Item]:
        """As `items`, for an answer that has been read: one for each slot."""
        if answer.items and slots:
            return list(map(self._linked, slots, answer.items))
        return [self._linked(slot, self._as_written(slot, request)) for slot in slots]

    def row(self, item: Item) -> int | None:
        """Of one that `items` has given."""
        training = self.kit.training
        return None if training is None else training.catalog.row_of.get(item.id or "")

    def rows(self, items: Iterable[Item]) -> list[int]:
        """Of those that the catalog has."""
        return [row for item in items if (row := self.row(item)) is not None]

    def _is_linked(self, item: Item) -> bool:
        if (row := self.row(item)) is None:
            return item.id is None and item.title in self._unknown
        return item.title == self.kit.inventory[row].label

    def _linked(self, slot: Slot, item: Item) -> Item:
        title = slot.title if slot.id is None else self.kit.inventory.catalog[slot.id].label
        if slot.id is None:
            self._unknown.add(title)
        return item.model_copy(update={"id": slot.id, "title": title})

    def _as_written(self, slot: Slot, request: Request) -> Item:
        wants_reasons = request.explain or request.intent == "explain"
        reason = self.kit.reasons.to_show(slot) if wants_reasons else ""
        return Item(title=slot.title, explanation=reason or None, confidence=slot.confidence)


def with_items(answer: Answer, items: Sequence[Item], text: str | None = None) -> Answer:
    """The model's own text goes, since it would still name what was taken out."""
    is_fallback = all(item.fallback for item in items) if items else False
    outcome = "answered" if items else "empty"
    changes = {"items": list(items), "text": text, "outcome": outcome, "logprob": None}
    return answer.model_copy(update=changes | {"fallback": is_fallback})
