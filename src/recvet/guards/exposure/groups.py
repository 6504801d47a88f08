"""The groups of items that have a target, and how many of each a list should hold."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recvet.core.errors import InputError, suggest
from recvet.guards.exposure.settings import ExposureSettings
from recvet.guards.kit import Kit
from recvet.metrics.exposure import long_tail
from recvet.recommenders.inventory import Mask, Rows
from recvet.stats.betting import Floats

Counts = NDArray[np.intp]

_USUAL_LONG_TAIL, _USUAL_PER_CREATOR = 0.2, 2
_LATEST_LIKED = 50


class Quotas(NamedTuple):
    """By group: the fewest and the most items of one list."""

    low: Floats
    high: Floats


class Groups:
    """A group is the long tail, a creator or a category, and is known by its number."""

    def __init__(self, settings: ExposureSettings, kit: Kit) -> None:
        self._kit, self._size = kit, len(kit.inventory)
        self.kinds: list[str] = []
        self._rows: list[Rows] = []
        self._of_row: list[list[int]] = [[] for _ in range(self._size)]
        if not settings.has_targets:
            settings = settings.model_copy(update=self._usual_targets())
        self._long_tail = settings.long_tail
        if self._long_tail is not None:
            if not kit.inventory.popularity.any():
                raise self._error("needs data.interactions for long_tail.")
            self._add(
                "long tail", np.flatnonzero(long_tail(kit.inventory.popularity, settings.tail_size))
            )
        items, creators, categories = kit.inventory.items, {}, {}
        if settings.per_creator or settings.creators:
            creators = self._add_all("creators", ([i.creator] if i.creator else [] for i in items))
        if settings.categories:
            categories = self._add_all("categories", (item.categories for item in items))
        self._caps = np.full(len(self.kinds), np.inf)
        self._caps[list(creators.values())] = settings.per_creator or np.inf
        self._shares = [self._numbered(settings.creators, creators, "creator")]
        self._as_in_history = np.empty(0, np.intp)
        if isinstance(settings.categories, dict):
            self._shares.append(self._numbered(settings.categories, categories, "category"))
        else:
            self._as_in_history = np.fromiter(categories.values(), np.intp)

    @property
    def follows_history(self) -> bool:
        return bool(self._as_in_history.size)

    def quotas(self, length: int, lot: float, liked: Sequence[int]) -> Quotas:
        """`lot`, in [0, 1), rounds a part of a slot up or down, so shares hold on average."""
        low, high = np.zeros(len(self.kinds)), self._caps.copy()
        if self._long_tail is not None:
            low[0] = math.floor(self._long_tail * length + lot)
        for shares in self._shares:
            # Rounding the running total keeps quotas that fit together from outgrowing the list.
            total, given = lot, 0
            for group, share in shares.items():
                total += share * length
                low[group] = high[group] = math.floor(total) - given
                given = math.floor(total)
        if latest := liked[-_LATEST_LIKED:]:
            groups = self._as_in_history
            due = self.counts(latest)[groups] * length / len(latest)
            low[groups], high[groups] = np.floor(due), np.floor(due) + 1
        return Quotas(low, high)

    def counts(self, rows: Iterable[int | None]) -> Counts:
        groups = chain.from_iterable(self._of_row[row] for row in rows if row is not None)
        return np.bincount(np.fromiter(groups, np.intp), minlength=len(self.kinds))

    def members(self, rows: Sequence[int | None]) -> tuple[Floats, Counts]:
        """A matrix of these rows × the groups that any of them is in, and those groups."""
        columns: dict[int, int] = {}
        cells = [
            (place, columns.setdefault(group, len(columns)))
            for place, row in enumerate(rows)
            for group in (() if row is None else self._of_row[row])
        ]
        matrix = np.zeros((len(rows), len(columns)))
        matrix[[place for place, _ in cells], [column for _, column in cells]] = 1
        return matrix, np.fromiter(columns, np.intp)

    def mask(self, groups: Iterable[int]) -> Mask:
        """The items that are in any of them."""
        mask = np.zeros(self._size, np.bool_)
        for group in groups:
            mask[self._rows[group]] = True
        return mask

    def _usual_targets(self) -> dict[str, float]:
        inventory, targets = self._kit.inventory, dict[str, float]()
        if inventory.popularity.any():
            targets["long_tail"] = _USUAL_LONG_TAIL
        if any(item.creator for item in inventory.items):
            targets["per_creator"] = _USUAL_PER_CREATOR
        if not targets:
            raise self._error("needs data.interactions, creators, or a target for categories.")
        return targets

    def _add(self, kind: str, rows: Rows) -> int:
        self.kinds.append(kind)
        self._rows.append(rows)
        for row in rows.tolist():
            self._of_row[row].append(len(self.kinds) - 1)
        return len(self.kinds) - 1

    def _add_all(self, kind: str, names_by_row: Iterable[Sequence[str]]) -> dict[str, int]:
        rows: dict[str, list[int]] = {}
        for row, names in enumerate(names_by_row):
            for name in dict.fromkeys(names):
                rows.setdefault(name, []).append(row)
        if not rows:
            raise self._error(f"has a target for {kind}, and the catalog names none.")
        return {name: self._add(kind, np.array(own, np.intp)) for name, own in rows.items()}

    def _numbered(
        self, shares: Mapping[str, float], groups: Mapping[str, int], noun: str
    ) -> dict[int, float]:
        for name in shares:
            if name not in groups:
                raise self._error(f"finds no {noun} '{name}'. {suggest(name, groups)}")
        return {groups[name]: share for name, share in shares.items()}

    def _error(self, predicate: str) -> InputError:
        return InputError(f"{self._kit.setup.origin}: the guard 'exposure' {predicate}")
