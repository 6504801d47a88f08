"""Swapping a list's last items for ones that its targets call for."""

import math

import numpy as np

from recvet.core.hashing import derive_seed
from recvet.core.messages import Answer, Item, Request
from recvet.guards.base import Guard, Inner, Rehearsal, Stage
from recvet.guards.case import Case, with_items
from recvet.guards.exposure.groups import Groups, Quotas
from recvet.guards.exposure.settings import ExposureSettings
from recvet.guards.exposure.swapping import swapped
from recvet.recommenders.inventory import Mask
from recvet.recommenders.ranker import best

_SEEDS = 2**31

Pool = list[int | None]
"""Catalog rows, best first. None stands for an item that counts toward no target."""


class Exposure(Guard):
    name = "exposure"
    stage = Stage.EXPOSURE
    settings_model = ExposureSettings

    async def fit(self, rehearse: Rehearsal) -> None:
        self._groups = Groups(self.settings, self.kit)

    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        more = request.model_copy(update={"k": request.k + self.settings.surplus})
        answer = await inner(more)
        if not (listed := case.items(answer, more)):
            return answer
        own = _sound_rows(case, listed)
        length = min(request.k, len(listed))
        quotas = self._quotas(case, request, own[:length])
        pool, places = self._choose(case, request, own, length, quotas)
        spare = np.array([pool[place] for place in places if place >= len(own)], np.intp)
        items = [listed[place] for place in places if place < len(own)]
        items += case.fallback_items(request, spare)
        if added := [item.id for item, p in zip(items, places, strict=True) if p >= length]:
            # An item that is not sound may be one of the user's own.
            gone = (p for p in range(length) if p not in places and own[p] is not None)
            self.note(case, "swapped", removed=[listed[p].id for p in gone], added=added)
        if unmet := self._unmet([pool[place] for place in places], quotas):
            self.note(case, "fell short", targets=unmet)
        return answer if items == answer.items else with_items(answer, items)

    def _quotas(self, case: Case, request: Request, rows: Pool) -> Quotas:
        # Drawn from the list alone, so that equal lists are treated alike, whoever asks.
        held = sorted(row for row in rows if row is not None)
        lot = derive_seed(self.kit.setup.config.seed, held) / _SEEDS
        liked = case.past(request.user).liked.tolist() if self._groups.follows_history else []
        return self._groups.quotas(len(rows), lot, liked)

    def _choose(
        self, case: Case, request: Request, own: Pool, length: int, quotas: Quotas
    ) -> tuple[Pool, list[int]]:
        """The pool, and the places in it that make the list."""
        pool, places = list(own), list(range(length))
        if not self._unmet(own[:length], quotas):
            return pool, places
        places = self._swap(pool, length, quotas)
        # The retriever's best may all be by one creator. So a second search avoids full groups.
        for margin in (0, 1):
            counts = self._groups.counts(pool[place] for place in places)
            lacking, over = counts < quotas.low, counts > quotas.high
            if not (lacking.any() or over.any()):
                break
            room = ~self._groups.mask(np.flatnonzero(counts + margin > quotas.high))
            wanted = [room & self._groups.mask([g]) for g in np.flatnonzero(lacking).tolist()]
            pool += _spare(case, request, pool, [*wanted, room] if over.any() else wanted, length)
            places = self._swap(pool, length, quotas)
        return pool, places

    def _swap(self, pool: Pool, length: int, quotas: Quotas) -> list[int]:
        members, groups = self._groups.members(pool)
        is_sound = np.array([row is not None for row in pool])
        worth = is_sound / np.log2(np.arange(len(pool)) + 2)
        # What is not sound may leave the list, and never enter it.
        worth[length:][~is_sound[length:]] = -np.inf
        most = math.ceil(self.settings.most_replaced * length)
        return swapped(members, quotas.low[groups], quotas.high[groups], worth, length, most)

    def _unmet(self, rows: Pool, quotas: Quotas) -> list[str]:
        """Only the kinds of target: the name of a category could tell of the user's history."""
        counts = self._groups.counts(rows)
        groups = np.flatnonzero((counts < quotas.low) | (counts > quotas.high))
        return sorted({self._groups.kinds[group] for group in groups})


def _sound_rows(case: Case, items: list[Item]) -> Pool:
    rows: Pool = []
    for row in map(case.row, items):
        rows.append(row if row is not None and case.allowed[row] and row not in rows else None)
    return rows


def _spare(case: Case, request: Request, pool: Pool, masks: list[Mask], size: int) -> list[int]:
    """The retriever's best allowed rows in each mask, best first."""
    merit, free = case.merit(request), case.allowed.copy()
    free[[row for row in pool if row is not None]] = False
    rows = {row for mask in masks for row in best(merit, free & mask, size).tolist()}
    return sorted(rows, key=lambda row: (-merit[row], row))
