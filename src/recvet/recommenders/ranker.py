"""Recommenders that score every item, and can say what each history item added to a score."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from recvet.core.messages import Answer, Item, Request
from recvet.recommenders.base import Builtin, Parts, Settings
from recvet.recommenders.explaining import explain
from recvet.recommenders.inventory import Mask, Past, Rows

Scores = NDArray[np.floating]

READ_BY_ALL = ("k", "user.id", "user.history", "candidates", "intent", "explain")

_TIE_BREAK = 1e-9


class RankerSettings(Settings):
    recency: float = Field(1.0, gt=0, le=1)


class Taste(NamedTuple):
    """What the scores rest on: weighted items, and the user's own words."""

    rows: Rows
    weights: Scores
    words: str = ""
    profile: str = ""
    """What an LLM has written about the user."""


class Ranker(Builtin):
    settings_model: ClassVar[type[Settings]] = RankerSettings
    reads: ClassVar[tuple[str, ...] | None] = READ_BY_ALL
    needs_interactions: ClassVar[bool] = True

    def __init__(self, settings: Any, parts: Parts) -> None:
        super().__init__(settings, parts)
        if self.needs_interactions and not self.inventory.popularity.any():
            self.notices.append(
                f"There are no interactions, so '{self.name}' only lists items in the order of "
                "their ids. Set data.interactions, or use 'embedding'."
            )

    @property
    def popularity(self) -> Scores:
        return self.inventory.popularity

    @abstractmethod
    def scores(self, taste: Taste) -> Scores:
        """One for each item. The taste may be empty."""

    @abstractmethod
    def contributions(self, taste: Taste, rows: Rows) -> Scores:
        """Items of the taste × `rows`: the part of each score that is due to each."""

    async def __call__(self, request: Request) -> Answer:
        past = self.inventory.past(request.user)
        if request.intent == "avoid" and not past.disliked.size:
            return Answer(text=self.wording.no_dislikes, outcome="empty")
        scores = self.merit(self.taste(request, past))
        if request.intent == "explain":
            rows = self.inventory.rows_of(request.candidates)
        else:
            rows = best(scores, self.inventory.allowed(request, past), request.k)
        items = [
            self.item(row, score=scores[row], explanation=reason)
            for row, reason in zip(rows, self.explanations(request, rows), strict=True)
        ]
        return Answer(items=[*items, *self._unknown_candidates(request)][: request.k])

    def taste(self, request: Request, past: Past) -> Taste:
        """What to avoid is what resembles the dislikes."""
        rows = past.disliked if request.intent == "avoid" else past.liked
        ages = np.arange(len(rows))[::-1]
        said = (message.content for message in request.messages if message.role == "user")
        words = "\n".join(filter(None, [request.user.profile, *said]))
        return Taste(rows, self.settings.recency**ages, words)

    def merit(self, taste: Taste) -> Scores:
        """The scores. Popularity orders what they do not, as for a user with no history."""
        popularity = self.popularity
        return np.asarray(self.scores(taste) + _TIE_BREAK * popularity / (popularity.max() + 1))

    def retrieve(self, request: Request, size: int, within: Mask | None = None) -> Rows:
        """The best allowed items, for another recommender to work on."""
        past = self.inventory.past(request.user)
        allowed = self.inventory.allowed(request, past)
        scores = self.merit(self.taste(request, past))
        return best(scores, allowed if within is None else allowed & within, size)

    def explanations(
        self, request: Request, rows: Rows, past: Past | None = None
    ) -> list[str | None]:
        """None for each, unless the request asks for them."""
        if not (request.explain or request.intent == "explain"):
            return [None] * len(rows)
        past = past or self.inventory.past(request.user)
        return list(explain(self, request, past, self.taste(request, past), rows))

    def other_grounds(self, taste: Taste, row: int) -> str | None:
        """The reason, where something else drove a score more than the history did."""
        return None

    def _unknown_candidates(self, request: Request) -> list[Item]:
        """They go last, so that a catalog which lags behind the shop does not shorten the list."""
        had = {item.id or item.title for item in request.user.history}
        unknown = {
            name: Item(id=offered.id, title=offered.title)
            for offered in request.candidates
            if (name := offered.id or offered.title) not in {None, *had}
            and self.inventory.row_of(offered) is None
        }
        return list(unknown.values())


def best(scores: Scores, allowed: Mask, size: int) -> Rows:
    """Highest first, and among equals the earlier row."""
    rows = np.flatnonzero(allowed)
    if size < len(rows):
        own = scores[rows]
        rows = rows[own >= np.partition(own, -size)[-size]]
    return rows[np.argsort(-scores[rows], kind="stable")][:size]
