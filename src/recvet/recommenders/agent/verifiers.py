"""What a list must pass, whatever the LLM thinks of it."""

from collections import Counter
from collections.abc import Iterator
from math import ceil
from typing import Literal, NamedTuple

import numpy as np

from recvet.core.messages import Answer
from recvet.reading.wishes.traits import Category, Creator, names_in
from recvet.recommenders.agent.tools import Workspace
from recvet.recommenders.choosing import Choice
from recvet.recommenders.inventory import Inventory

_RESERVE = 10


class Objection(NamedTuple):
    verifier: Literal["facts", "rules", "fairness"]
    title: str
    reason: str


class Verifiers(NamedTuple):
    """The shares are the most of a list that one category, or one creator, may have."""

    inventory: Inventory
    category_share: float
    creator_share: float

    def verify(self, choice: Choice, work: Workspace) -> tuple[Choice, list[Objection]]:
        """The list without what they object to, and filled up in the order of retrieval."""
        objections = list(self._misnamed(choice.trace.get("reply", ""), work))
        allowed, k = work.allowed, work.request.k
        own = [row for row in map(int, choice.rows[: choice.chosen]) if allowed[row]]
        offered = list(dict.fromkeys([*own, *map(int, work.best(_RESERVE * k))]))
        kept, crowded = self._spread(offered, work)
        objections += [
            Objection("fairness", self.inventory[row].label, f"too many of {name}")
            for row, name in crowded.items()
            if row in own
        ]
        rows = np.array([row for row in offered if row in kept], np.intp)
        picks = [row for row in own if row in kept]
        return Choice.filled(picks, rows, k, choice.trace), objections

    def _misnamed(self, reply: str, work: Workspace) -> Iterator[Objection]:
        """Only offered items can be chosen. This tells what else the LLM tried to list."""
        rows = self.inventory.catalog.row_of
        for slot in self.inventory.reader.read(Answer(text=reply)).slots:
            if slot.id is None:
                yield Objection("facts", slot.title, "not in the catalog")
            elif not any(work.allowed[rows[each]] for each in slot.meanings):
                yield Objection("rules", slot.title, "ruled out, known or unavailable")

    def _spread(self, rows: list[int], work: Workspace) -> tuple[set[int], dict[int, str]]:
        """The first K that keep within the shares, and those passed over, with the cause.

        What the user has asked for has no limit, and a full list goes before an even one.
        """
        k = work.request.k
        most = {Category: ceil(self.category_share * k), Creator: ceil(self.creator_share * k)}
        asked = [rule for rule in work.wishes.rules if rule.stance in ("wanted", "liked")]
        free = {trait for rule in asked for trait in rule.traits}
        counts: Counter[Category | Creator] = Counter()
        kept: set[int] = set()
        crowded: dict[int, str] = {}
        for row in rows:
            if len(kept) == k:
                break
            traits = [trait for trait in self._traits(row) if trait not in free]
            if full := [trait for trait in traits if counts[trait] >= most[type(trait)]]:
                crowded[row] = full[0].name
            else:
                kept.add(row)
                counts.update(traits)
        for row in list(crowded)[: k - len(kept)]:
            kept.add(row)
            del crowded[row]
        return kept, crowded

    def _traits(self, row: int) -> Iterator[Category | Creator]:
        item = self.inventory[row]
        yield from (Category(name=name) for name in item.categories)
        yield from (Creator(name=name) for name in names_in(item.creator))
