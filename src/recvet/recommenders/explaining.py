"""Reasons that come from what drove a score, with a drawback where there is one."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from recvet.core.messages import Request
from recvet.language.pack import fill
from recvet.recommenders.inventory import Inventory, Past, Rows

if TYPE_CHECKING:
    from recvet.recommenders.ranker import Ranker, Scores, Taste

_MOST_CITED = 3
_CITED_SHARE = 0.5
_WEAK_SHARE = 0.25


def explain(
    ranker: "Ranker", request: Request, past: Past, taste: "Taste", rows: Rows
) -> Iterator[str]:
    inventory, wording = ranker.inventory, ranker.wording
    parts = ranker.contributions(taste, rows)
    disliked = _disliked_categories(inventory, past)
    is_weak = np.zeros(len(rows), np.bool_)
    if request.intent == "explain":
        # These were not its own picks, and may be poor ones.
        scores = ranker.scores(taste)
        is_weak = scores[rows] < _WEAK_SHARE * scores.max()
    for row, own, weak in zip(map(int, rows), parts.T, is_weak, strict=True):
        titles = wording.listed([inventory[each].label for each in taste.rows[_leading(own)]])
        if request.intent == "avoid":
            yield fill(wording.like_dislikes, titles=titles) if titles else wording.popular
            continue
        because = fill(wording.like_history, titles=titles) if titles else wording.popular
        reason = wording.weak_match if weak else ranker.other_grounds(taste, row) or because
        if categories := wording.listed([c for c in inventory[row].categories if c in disliked]):
            reason = f"{reason} {fill(wording.drawback, categories=categories)}"
        yield reason


def _leading(parts: "Scores") -> Rows:
    """The fewest of the largest parts that make up half of all that speaks for the item."""
    order = np.argsort(-parts, kind="stable")[: min(_MOST_CITED, int(np.sum(parts > 0)))]
    before = np.cumsum(parts[order]) - parts[order]
    return order[: np.searchsorted(before, _CITED_SHARE * parts[parts > 0].sum())]


def _disliked_categories(inventory: Inventory, past: Past) -> Counter[str]:
    """Those in which the user has rated more items low than not."""

    def count(rows: Rows) -> Counter[str]:
        return Counter(chain.from_iterable(inventory[row].categories for row in rows.tolist()))

    return count(past.disliked) - count(past.liked) if past.disliked.size else Counter()
