"""Giving the withheld part of a history its share of the list, without the model."""

from collections.abc import Sequence

import numpy as np

from recvet.core.messages import Item, Request
from recvet.guards.case import Case
from recvet.recommenders.inventory import Past
from recvet.recommenders.ranker import best


def slots_for(k: int, withheld: Past, sent: Past, blend: float) -> int:
    """Its share of the liked items, times `blend`, to the nearest slot."""
    liked = len(withheld.liked)
    return int(k * blend * liked / (liked + len(sent.liked)) + 0.5) if liked else 0


def local_items(
    case: Case, withheld: Past, size: int, taken: Sequence[Item], reason: str | None
) -> list[Item]:
    """The retriever's best for those items alone. It adds none that it finds unrelated."""
    retriever = case.kit.retriever
    scores = retriever.scores(retriever.taste(Request(k=size), withheld))
    free = case.allowed & (scores > 0)
    free[case.rows(taken)] = False
    rows = best(scores, free, size)
    return [retriever.item(int(row), explanation=reason, fallback=True) for row in rows]


def woven(own: Sequence[Item], added: Sequence[Item], k: int) -> list[Item]:
    """Spread evenly, so that each top part of the list has the share too. The model leads."""
    items = list(own[: k - len(added)])
    size = len(items) + len(added)
    places = np.ceil(np.arange(1, len(added) + 1) * size / max(len(added), 1)).astype(int) - 1
    for place, item in zip(places, added, strict=True):
        items.insert(place, item)
    return items
