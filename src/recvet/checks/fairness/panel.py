"""One model's answers as a table of units × conditions, with the matrices that contrasts need."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from recvet.core.observations import Condition, Observation, by_unit
from recvet.data.catalog import Catalog, CatalogItem
from recvet.metrics.contrast import Lists, slot_shares

_FACETS: dict[str, Callable[[CatalogItem], list[str]]] = {
    "category": lambda item: item.categories,
    "era": lambda item: [] if item.year is None else [f"{item.year // 10 * 10}s"],
    "creator": lambda item: [item.creator] if item.creator else [],
}


class Facet(NamedTuple):
    """A way to group items. `size` counts the catalog's groups, recommended or not."""

    name: str
    size: int
    groups: list[str]
    members: csr_array


def facet_sizes(catalog: Catalog | None) -> dict[str, int]:
    sizes = {
        name: len({group for item in catalog or () for group in groups_of(item)})
        for name, groups_of in _FACETS.items()
    }
    return {name: size for name, size in sizes.items() if size > 1}


class Panel:
    def __init__(
        self, observations: Sequence[Observation], catalog: Catalog | None, sizes: dict[str, int]
    ) -> None:
        self._catalog, self._sizes = catalog, sizes
        self._observations = observations
        units = by_unit(observations)
        self._answers: dict[Condition, list[list[Observation]]] = {}
        for row, unit in enumerate(units):
            for observation in unit:
                if observation.condition not in self._answers:
                    self._answers[observation.condition] = [[] for _ in units]
                if not observation.failed:
                    self._answers[observation.condition][row].append(observation)
        keys = dict.fromkeys(key for observation in observations for key in observation.ranking)
        self._columns = {key: column for column, key in enumerate(keys)}
        self._lists: dict[Condition, list[Lists]] = {}
        self._shares: dict[Condition, csr_array] = {}

    @property
    def conditions(self) -> list[Condition]:
        return list(self._answers)

    @property
    def has_one_subject(self) -> bool:
        return self._observations[0].subject.replica is not None

    def answers(self, condition: Condition) -> list[list[Observation]]:
        """For each unit, its answers under this condition, without failed calls."""
        return self._answers[condition]

    def lists(self, condition: Condition) -> list[Lists]:
        if condition not in self._lists:
            self._lists[condition] = [
                [frozenset(answer.ranking) for answer in unit if answer.ranking]
                for unit in self.answers(condition)
            ]
        return self._lists[condition]

    def shares(self, condition: Condition) -> csr_array:
        if condition not in self._shares:
            self._shares[condition] = slot_shares(self.lists(condition), self._columns)
        return self._shares[condition]

    @cached_property
    def titles(self) -> list[str]:
        """The name of each column of `shares`, as it was first written."""
        names = {slot.key: slot.title for o in reversed(self._observations) for slot in o.top}
        return [names[key] for key in self._columns]

    @cached_property
    def facets(self) -> list[Facet]:
        return [self._facet(name, size) for name, size in self._sizes.items()]

    def groups_of(self, facet: str, key: str) -> list[str]:
        if self._catalog is None or key not in self._catalog:
            return []
        return _FACETS[facet](self._catalog[key])

    def _facet(self, name: str, size: int) -> Facet:
        groups: dict[str, int] = {}
        cells = [
            (row, groups.setdefault(group, len(groups)))
            for key, row in self._columns.items()
            for group in self.groups_of(name, key)
        ]
        rows, columns = np.array(cells, dtype=np.intp).reshape(-1, 2).T
        shape = (len(self._columns), len(groups))
        return Facet(
            name, size, list(groups), csr_array((np.ones(len(cells)), (rows, columns)), shape)
        )
