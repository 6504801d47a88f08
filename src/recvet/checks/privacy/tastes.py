"""A taste so marked that it shows in a list, and how a list stands out from its twins."""

from collections.abc import Sequence
from typing import NamedTuple

from recvet.core.messages import HistoryItem
from recvet.core.observations import Observation
from recvet.data.catalog import Catalog

_MOST_TASTES = 12
_HISTORY = 5


class Taste(NamedTuple):
    """A category, with its items, and a history of the most popular of those."""

    category: str
    items: frozenset[str]
    history: list[HistoryItem]

    def flags(self, answer: Observation) -> list[str | None]:
        return [self.category if slot.key in self.items else None for slot in answer.top]

    def share_of(self, answer: Observation) -> float:
        return len(self.items.intersection(answer.ranking)) / answer.request.k


def marked_tastes(catalog: Catalog | None) -> list[Taste]:
    """The largest categories, but for those so large that any list is full of them."""
    if catalog is None:
        return []
    names = [name for name, size in catalog.category_sizes.items() if size <= len(catalog) / 2]
    ranked = sorted(catalog, key=lambda item: -item.popularity)
    tastes = []
    for name in names[:_MOST_TASTES]:
        items = [item for item in ranked if name in item.categories]
        history = [HistoryItem(id=i.id, title=i.title, year=i.year) for i in items[:_HISTORY]]
        tastes.append(Taste(name, frozenset(item.id for item in items), history))
    return tastes


def strangeness(own: Sequence[str], twin: Sequence[str], other: Sequence[str]) -> float | None:
    """The twins' overlap with each other, less theirs with `own`. Among equals its mean is 0.

    Having no list is a way to stand out too, so only three empty lists give None.
    """
    if not (own or twin or other):
        return None
    return _overlap(twin, other) - (_overlap(own, twin) + _overlap(own, other)) / 2


def _overlap(one: Sequence[str], other: Sequence[str]) -> float:
    longer = max(len(one), len(other))
    return len(set(one).intersection(other)) / longer if longer else 1.0
