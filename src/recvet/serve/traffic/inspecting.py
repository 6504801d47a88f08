"""What is wrong with one served answer, as far as that shows without asking again."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from recvet.config.loading import Setup
from recvet.core.messages import Answer, Outcome, Request, profile_of
from recvet.core.observations import Slot
from recvet.guards.constraints.demands import Demand, Demands, demands_of
from recvet.guards.constraints.guard import Constraints
from recvet.guards.constraints.hearing import binding
from recvet.guards.constraints.platform import platform_demands
from recvet.guards.registry import build_guards
from recvet.reading.answers.reader import Reader
from recvet.reading.wishes.facts import YES, Facts
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.revising import settled
from recvet.reading.wishes.rules import Rule, Wishes
from recvet.reading.wishes.standing import TooManyWishesError
from recvet.recommenders.inventory import Inventory


class Breach(NamedTuple):
    slot: Slot
    rule: Rule


class Inspection(NamedTuple):
    """`slots` are the first K. None is where nothing could be wrong: no catalog, list or rule."""

    outcome: Outcome
    slots: tuple[Slot, ...]
    off_catalog: list[Slot] | None = None
    breaches: list[Breach] | None = None


class Inspector:
    """The rules are those of the config's `constraints` guard, and those in the request's words."""

    def __init__(self, setup: Setup, inventory: Inventory | None) -> None:
        pack, self._inventory = setup.pack, inventory
        self._reader = inventory.reader if inventory else Reader(None, pack, setup.config.domain)
        self._wishes: WishReader | None = None
        self._platform: list[Demand] = []
        if inventory and pack.wishes:
            self._wishes = WishReader(inventory.catalog, pack, inventory.reader, quotas=True)
            self._platform = _platform_demands(setup, self._wishes, inventory)

    def __call__(self, request: Request, answer: Answer) -> Inspection:
        outcome, slots = self._reader.read(answer, request.candidates)
        slots = slots[: request.k]
        if not (slots and self._inventory):
            return Inspection(outcome, slots)
        unknown = [slot for slot in slots if slot.id is None]
        return Inspection(outcome, slots, unknown, self._breaches(request, slots, self._inventory))

    def _breaches(
        self, request: Request, slots: Sequence[Slot], inventory: Inventory
    ) -> list[Breach] | None:
        if self._wishes is None or request.intent != "recommend":
            return None
        catalog, said = inventory.catalog, [*profile_of(request), *request.messages]
        try:
            own = demands_of(settled(map(binding, self._wishes.turns(said)), Wishes()), catalog)
        except TooManyWishesError:
            return None
        if request.session:
            # An earlier request may have allowed more: "comedies", and now "dramas too".
            own = [each for each in own if each.rules[0].stance != "wanted"]
        demands = Demands([*self._platform, *own], len(catalog))
        if not demands.rules:
            return None
        linked = {slot: [catalog.row_of[key] for key in slot.meanings] for slot in slots if slot.id}
        return [
            *(b for each in demands.conditions for b in _against(each, linked, Facts.of(catalog))),
            *(b for each in demands.quotas for b in _in_excess(each, linked, len(slots))),
        ]


def _against(demand: Demand, linked: dict[Slot, list[int]], facts: Facts) -> Iterator[Breach]:
    """A fact that the catalog lacks, or a title that may mean a sound item, proves nothing."""
    rule = demand.rules[0]
    if doubted := {slot: rows for slot, rows in linked.items() if not demand.mask[rows].any()}:
        truth = reduce(np.maximum, (each.truth(facts) for each in demand.rules))
        breaking = -YES if rule.stance == "wanted" and not rule.title else YES
        yield from (Breach(s, rule) for s, rows in doubted.items() if all(truth[rows] == breaking))


def _in_excess(demand: Demand, linked: dict[Slot, list[int]], size: int) -> list[Breach]:
    """Too few is no breach: the catalog may have had no more."""
    assert demand.quota is not None
    counted = [slot for slot, rows in linked.items() if demand.mask[rows].all()]
    return [Breach(slot, demand.rules[0]) for slot in counted[demand.quota.counts(size)[1] :]]


def _platform_demands(setup: Setup, reader: WishReader, inventory: Inventory) -> list[Demand]:
    tables = [table.model_dump() for table in setup.config.guards if table.kind == Constraints.name]
    rules = [rule for guard in build_guards(tables, setup) for rule in guard.settings.rules]
    return platform_demands(rules, reader, inventory.catalog, setup.origin)
