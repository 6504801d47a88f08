"""What the rules that stand demand of one list."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from recvet.data.catalog import Catalog
from recvet.reading.wishes.facts import YES, Facts
from recvet.reading.wishes.quotas import Quota
from recvet.reading.wishes.rules import Mask, Rule, Wishes, conditions


class Demand(NamedTuple):
    """`mask` has the items that meet the rules, or those that the `quota` counts."""

    rules: Sequence[Rule]
    mask: Mask
    quota: Quota | None = None

    @property
    def is_platforms(self) -> bool:
        return self.rules[0].source == "system"


class Demands:
    """The platform's come first. A user's that they leave no room for is set aside."""

    def __init__(self, demands: Iterable[Demand], size: int) -> None:
        self._everything = np.ones(size, np.bool_)
        ranked = sorted(demands, key=lambda demand: not demand.is_platforms)
        on_items = [each for each in ranked if each.quota is None]
        permitted = self._left_by(each for each in on_items if each.is_platforms)
        self.overruled = [
            rule for each in ranked for rule in each.rules if _is_overruled(each, permitted)
        ]
        standing = [each for each in ranked if each.rules[0] not in self.overruled]
        self.conditions = [each for each in standing if each.quota is None]
        self.quotas = [each for each in standing if each.quota is not None]
        self.rules = [rule for each in standing for rule in each.rules]
        self.mask = self._left_by(self.conditions)

    def broken_by(self, row: int) -> Sequence[Rule]:
        return next(each.rules for each in self.conditions if not each.mask[row])

    def clash(self, offered: Mask) -> list[Rule]:
        """Rules that together leave as few items as all do, and of which none can be spared."""
        needed, left = list(self.conditions), np.count_nonzero(offered & self.mask)
        for spared in reversed(self.conditions):
            others = [each for each in needed if each is not spared]
            if np.count_nonzero(offered & self._left_by(others)) == left:
                needed = others
        return [rule for each in needed for rule in each.rules]

    def _left_by(self, demands: Iterable[Demand]) -> Mask:
        return reduce(np.logical_and, (each.mask for each in demands), self._everything)


def demands_of(wishes: Wishes, catalog: Catalog) -> list[Demand]:
    """A title binds only if it was refused or seen. One that came up may be just what is wanted."""
    binding = [rule for rule in wishes.rules if rule.stance in ("wanted", "unwanted", "seen")]
    counted = (rule for rule in wishes.rules if rule.quota)
    return [
        *(Demand(rules, mask) for rules, mask in conditions(binding, catalog)),
        *(Demand([rule], _counted_by(rule, catalog), rule.quota) for rule in counted),
    ]


def leanings(rules: Iterable[Rule], catalog: Catalog, slots: int) -> list[Demand]:
    """The latest likings share that many of the list's places. They yield to every rule."""
    liked = [rule for rule in rules if rule.stance == "liked" and not rule.title]
    latest = liked[-slots:] if slots else []
    return [
        Demand([rule], _counted_by(rule, catalog), Quota(least=slots // len(latest)))
        for rule in latest
    ]


def _counted_by(rule: Rule, catalog: Catalog) -> Mask:
    return np.asarray(rule.truth(Facts.of(catalog)) == YES)


def _is_overruled(demand: Demand, permitted: Mask) -> bool:
    quota = demand.quota
    if demand.is_platforms or (quota and not quota.least):
        return False
    return bool(demand.mask.any() and not (demand.mask & permitted).any())
