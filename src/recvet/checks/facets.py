"""Grouping items by category, decade and creator, and finding the groups that need a finding."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array, csr_array

from recvet.data.catalog import Catalog, CatalogItem
from recvet.stats.betting import Sample, hardest_to_clear

FACETS: dict[str, Callable[[CatalogItem], list[str]]] = {
    "category": lambda item: item.categories,
    "era": lambda item: [] if item.year is None else [f"{item.year // 10 * 10}s"],
    "creator": lambda item: [item.creator] if item.creator else [],
}

_ALWAYS_REPORTED = 3
_MOST_REPORTED = 10


class Facet(NamedTuple):
    """`members` is items × groups. `size` counts the catalog's groups, recommended or not."""

    name: str
    size: int
    groups: list[str]
    members: csr_array
    watched: Collection[str]

    def notable_gaps(
        self, gaps: csc_array, units: Sequence[Hashable], tolerance: float
    ) -> Iterator[tuple[str, Sample]]:
        """Of units × groups: the large gaps, and those hardest to clear. If they pass, all do."""
        if not units or not self.groups:
            return
        gaps.data = gaps.data.clip(-1, 1)
        order = hardest_to_clear(gaps, tolerance)
        sizes = np.abs(gaps.sum(axis=0))[order] / len(units)
        largest = np.argsort(-sizes.round(12), kind="stable")[:_MOST_REPORTED]
        places = {*range(min(_ALWAYS_REPORTED, len(order))), *largest[sizes[largest] > tolerance]}
        watched = (column for column, group in enumerate(self.groups) if group in self.watched)
        for column in dict.fromkeys([*map(int, order[sorted(places)]), *watched]):
            scores = gaps[:, [column]].toarray().ravel()
            yield self.groups[column], Sample(scores, floor=-1, units=units)


class Facets:
    def __init__(self, catalog: Catalog | None, watched: Collection[str] = ()) -> None:
        self._catalog, self._watched = catalog, watched
        # Every look asks about nearly the same items.
        self._groups: dict[str, dict[str, list[str]]] = {name: {} for name in FACETS}

    @cached_property
    def counts(self) -> dict[str, dict[str, int]]:
        """For each facet that divides the catalog, how many items each of its groups has."""
        counts: dict[str, dict[str, int]] = {name: {} for name in FACETS}
        for item in self._catalog or ():
            for name, groups_of in FACETS.items():
                for group in groups_of(item):
                    counts[name][group] = counts[name].get(group, 0) + 1
        return {name: sizes for name, sizes in counts.items() if len(sizes) > 1}

    def over(self, keys: Sequence[str], also: Collection[str] = ()) -> list[Facet]:
        """Each facet, with a row for each key, and the groups of those items and of `also`."""
        return [self._facet(name, keys, {*also, *self._watched}) for name in self.counts]

    def groups_of(self, facet: str, key: str) -> list[str]:
        if self._catalog is None or key not in self._catalog:
            return []
        return FACETS[facet](self._catalog[key])

    def _facet(self, name: str, keys: Sequence[str], also: set[str]) -> Facet:
        wanted = sorted(also & self.counts[name].keys())
        known = self._groups[name]
        known.update((key, self.groups_of(name, key)) for key in set(keys) - known.keys())
        own = list(map(known.__getitem__, keys))
        named = list(chain.from_iterable(own))
        groups = {group: n for n, group in enumerate(dict.fromkeys([*wanted, *named]))}
        rows = np.arange(len(keys)).repeat(list(map(len, own)))
        columns = np.fromiter(map(groups.__getitem__, named), np.intp)
        members = csr_array((np.ones(len(named)), (rows, columns)), (len(keys), len(groups)))
        return Facet(name, len(self.counts[name]), list(groups), members, self._watched)
