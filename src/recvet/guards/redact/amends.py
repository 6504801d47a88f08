"""Making up for what the model was not told."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recvet.core.messages import Answer, HistoryItem, Item, Request, with_user
from recvet.guards.base import Guard
from recvet.guards.case import Case, with_items
from recvet.guards.redact.blending import local_items, slots_for, woven
from recvet.guards.redact.history import Withheld, rows_of, without
from recvet.reading.discretion.lookalikes import bare
from recvet.reading.wishes.facts import YES, Facts
from recvet.recommenders.inventory import Mask

_MOST_LENT = 50


@dataclass(eq=False)
class Amends:
    """`request` came to the guard, and `sent` is what is left of it."""

    guard: Guard
    case: Case
    request: Request
    sent: Request
    withheld: Withheld

    def prepared(self) -> Request:
        """The other guards' fallback keeps the rest of the stored history, whatever the id."""
        case, user = self.case, self.request.user
        if (inventory := case.kit.training) is None:
            return self.sent
        usable = without(case.past(user), rows_of(self.withheld.items))
        case.conceal(usable)
        if self.withheld.items or self.withheld.unwanted:
            case.narrow(~self._barred)
        if user.history or not self._loses_history:
            return self.sent
        # The target would have looked the user up, so it gets the part that it may know.
        ratings = inventory.ratings_of(user)
        history = [
            HistoryItem(id=inventory[row].id, title=inventory[row].label, rating=ratings[row])
            for row in usable.rows[-_MOST_LENT:].tolist()
        ]
        self.guard.note(case, "sent the stored history", count=len(history))
        return with_user(self.sent, history=history)

    def completed(self, answer: Answer) -> Answer:
        """Without what the model could not know to be seen, and with the withheld part's share."""
        case, request = self.case, self.request
        is_list = request.intent in ("recommend", "avoid") and answer.outcome != "failed"
        if not (is_list and (self.withheld.items or self.withheld.unwanted or self._loses_history)):
            return answer
        listed = case.items(answer, request)
        own = [item for item in listed if not self._is_barred(item)]
        if removed := len(listed) - len(own):
            self.guard.note(case, "removed", count=removed, why="seen or ruled out")
        if case.kit.training is None or request.intent != "recommend" or not listed:
            return with_items(answer, own) if removed else answer
        added = self._blended(own)
        if not (removed or added):
            return answer
        items = woven(own, added, request.k)
        gaps = case.spare(self.sent, min(removed, request.k - len(items)), items)
        if filled := case.fallback_items(self.sent, gaps):
            self.guard.note(case, "filled", count=len(filled))
        return with_items(answer, items + filled)

    def _blended(self, own: list[Item]) -> list[Item]:
        settings, request, withheld = self.guard.settings, self.request, self.withheld
        past = self.case.past(request.user)
        part = withheld.items if settings.blend_declined else withheld.items - withheld.declined
        if not part or request.group:
            return []
        private = without(past, without(past, rows_of(part)).rows.tolist())
        shared = without(past, rows_of(withheld.items))
        if not (size := slots_for(request.k, private, shared, settings.blend)):
            return []
        wording = self.case.kit.setup.pack.withholding
        reason = wording.blended if wording and request.explain else None
        # Fewer may be found than there are slots, so none of the model's may be taken twice.
        if added := local_items(self.case, private, size, own, reason):
            self.guard.note(self.case, "blended", count=len(added))
        return added

    def _is_barred(self, item: Item) -> bool:
        if (row := self.case.row(item)) is not None:
            return bool(self._barred[row])
        return not self._unknown.isdisjoint({item.id, bare(item.title or "").lower()})

    @cached_property
    def _barred(self) -> Mask:
        inventory = self.case.kit.inventory
        barred = np.zeros(len(inventory), np.bool_)
        barred[rows_of(self.withheld.items)] = True
        if self._loses_history:
            barred[self.case.past(self.request.user).rows] = True
        if self.withheld.unwanted:
            barred |= Facts.of(inventory.catalog).categories.any_of(self.withheld.unwanted) == YES
        return barred

    @cached_property
    def _unknown(self) -> set[str]:
        """The ids and titles of the withheld items that the catalog lacks."""
        unknown = (had for had in self.withheld.items if had.row is None)
        return {name for had in unknown for name in (had.id, bare(had.title).lower()) if name}

    @cached_property
    def _loses_history(self) -> bool:
        kit, user = self.case.kit, self.request.user
        is_stored = kit.training is not None and kit.training.knows(user.id or "")
        return is_stored and kit.model.has_own_data and user.id != self.sent.user.id
