"""What each subject was shown, or has had, as a matrix over the catalog."""

from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recvet.checks.samples import plain_answers
from recvet.core.observations import Observation, Unit, by_unit
from recvet.data.catalog import Catalog
from recvet.stats.betting import Floats

Weigh = Callable[[Sequence[int]], Floats]
"""Each entry's share of its list, from the ranks."""


class Shelf(NamedTuple):
    """`shares` is units × catalog items. A row sums to 1, without the unlinked titles."""

    units: list[Unit]
    shares: csr_array

    def of(self, units: Sequence[Unit]) -> csr_array:
        rows = {unit: row for row, unit in enumerate(self.units)}
        return self.shares[np.array([rows[unit] for unit in units], dtype=np.intp)]

    @property
    def counts(self) -> Floats:
        return np.asarray(self.shares.sum(axis=0))


def _evenly(ranks: Sequence[int]) -> Floats:
    return np.full(len(ranks), 1 / len(ranks))


def recommended(
    observations: Sequence[Observation], catalog: Catalog, weigh: Weigh = _evenly
) -> Shelf:
    return _shelf(observations, catalog, lambda o: [slot.id for slot in o.top], weigh)


def histories(observations: Sequence[Observation], catalog: Catalog) -> Shelf:
    return _shelf(observations, catalog, lambda o: [i.id for i in o.request.user.history], _evenly)


def _shelf(
    observations: Sequence[Observation],
    catalog: Catalog,
    ids_in: Callable[[Observation], list[str | None]],
    weigh: Weigh,
) -> Shelf:
    def ranks_in(answer: Observation) -> dict[int, int]:
        ids = ids_in(answer)
        return {catalog.row_of[key]: ids.index(key) + 1 for key in ids if key in catalog.row_of}

    units: list[Unit] = []
    rows, columns, shares = array("i"), array("i"), array("d")
    for unit in by_unit(plain_answers(observations)):
        if lists := list(filter(None, map(ranks_in, unit))):
            for ranks in lists:
                rows.extend([len(units)] * len(ranks))
                columns.extend(ranks)
                shares.extend((weigh(list(ranks.values())) / len(lists)).tolist())
            units.append(unit[0].subject.unit)
    cells = np.asarray(rows), np.asarray(columns)
    return Shelf(units, csr_array((np.asarray(shares), cells), shape=(len(units), len(catalog))))
