"""`group`: one list for several people, by a strategy of social choice."""

from typing import NamedTuple

import numpy as np
from pydantic import field_validator

from recvet.config.schema import Count
from recvet.core.errors import suggest
from recvet.core.messages import Answer, Candidate, HistoryItem, Item, Request, User
from recvet.language.pack import fill
from recvet.metrics.social_choice import STRATEGIES, Thresholds
from recvet.recommenders.retrieving import Retrieving, RetrievingSettings
from recvet.stats.betting import Floats
from recvet.stats.ranks import shares_below

_SCALES = (5, 10, 100)


class GroupSettings(RetrievingSettings):
    strategy: str = "average"
    shortlist: Count = 30
    scale: tuple[float, float] | None = None
    approval: float | None = None
    misery: float | None = None

    @field_validator("strategy")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in STRATEGIES:
            raise ValueError(f"there is no such strategy. {suggest(name, STRATEGIES)}")
        return name

    @field_validator("scale")
    @classmethod
    def _rises(cls, scale: tuple[float, float] | None) -> tuple[float, float] | None:
        if scale and not 0 <= scale[0] < scale[1]:
            raise ValueError("give the worst and the best rating, as [1, 5]")
        return scale


class _Table(NamedTuple):
    """Members × items."""

    ratings: Floats
    is_estimated: Floats
    thresholds: Thresholds


class Group(Retrieving):
    """A request without a group is one person's, and goes to the retriever."""

    name = "group"
    settings_model = GroupSettings
    settings: GroupSettings
    reads = ("k", "user.id", "user.history", "group", "candidates", "intent", "explain")

    async def __call__(self, request: Request) -> Answer:
        if not request.group:
            return await self.retriever(request)
        offer = self._offer(request, request.group)
        if not offer:
            return Answer(items=[], outcome="empty")
        table = self._table(request, request.group, offer)
        places = STRATEGIES[self.settings.strategy].ranking(
            table.ratings, table.thresholds, request.k
        )
        items = [
            Item(
                id=offer[place].id,
                title=offer[place].title,
                explanation=self._reason(table, place, rank) if request.explain else None,
            )
            for rank, place in enumerate(places)
        ]
        is_short = len(items) < min(request.k, len(offer))
        trace = {"strategy": self.settings.strategy, "ratings": table.ratings[:, places].T.tolist()}
        return Answer(items=items, text=self.wording.ruled_out if is_short else None, trace=trace)

    def _offer(self, request: Request, members: list[User]) -> list[Candidate]:
        """The candidates, which members may well have rated; else the best that is new to all."""
        inventory = self.inventory
        if request.candidates:
            distinct = {
                self._key(item): item for item in request.candidates if item.id or item.title
            }
            return [
                inventory.describe(key) if isinstance(key, int) else item
                for key, item in distinct.items()
                if not isinstance(key, int) or inventory[key].available
            ]
        is_new = np.ones(len(inventory), np.bool_)
        for member in members:
            is_new[inventory.past(member).rows] = False
        size = max(self.settings.shortlist, request.k)
        lists = (self.retriever.retrieve(_alone(request, m), size, is_new) for m in members)
        return [
            inventory.describe(row) for row in dict.fromkeys(map(int, np.concatenate([*lists])))
        ]

    def _table(self, request: Request, members: list[User], offer: list[Candidate]) -> _Table:
        keys = list(map(self._key, offer))
        known = np.array(
            [[own.get(key) for key in keys] for own in map(self._given, members)], float
        )
        low, high = self.settings.scale or self._scale(known)
        standings = np.array([self._standings(_alone(request, member), keys) for member in members])
        ratings = np.where(np.isnan(known), (low + (high - low) * standings).round(1), known)
        approval, misery = self.settings.approval, self.settings.misery
        thresholds = Thresholds(
            (low + high) / 2 if approval is None else approval,
            low + (high - low) / 3 if misery is None else misery,
        )
        return _Table(ratings, np.isnan(known), thresholds)

    def _given(self, member: User) -> dict[int | str, float | None]:
        """Where the data holds counts, only the request's own ratings are any."""
        stated = {self._key(item): item.rating for item in member.history}
        if self.inventory.scale:
            stated.update(self.inventory.ratings_of(member).items())
        return stated

    def _standings(self, request: Request, keys: list[int | str]) -> Floats:
        """Each item's place among the others for this member, from 0 to 1."""
        scores = self.retriever.merit(
            self.retriever.taste(request, self.inventory.past(request.user))
        )
        own = [scores[key] if isinstance(key, int) else -np.inf for key in keys]
        return shares_below(np.array(own, np.float64))

    def _scale(self, known: Floats) -> tuple[float, float]:
        """The data's, unless the group's own ratings go beyond it."""
        low, high = self.inventory.scale or (1, _SCALES[0])
        highest = np.nan_to_num(known).max()
        if highest <= high:
            return low, high
        return 1, next((top for top in _SCALES if top >= highest), highest)

    def _reason(self, table: _Table, place: int, rank: int) -> str:
        wording, ratings = self.wording, table.ratings[:, place]
        sentences = [fill(wording.strategies[self.settings.strategy], **table.thresholds._asdict())]
        if rank:
            sentences.insert(0, wording.of_the_rest)
        if table.is_estimated[:, place].any():
            sentences.append(wording.estimated)
        if ratings.min() < table.thresholds.misery:
            sentences.append(fill(wording.one_dissents, rating=ratings.min()))
        return " ".join(sentences)

    def _key(self, item: Candidate | HistoryItem) -> int | str:
        """Its row; or its name, if the catalog lacks it."""
        row = self.inventory.row_of(item)
        return item.id or item.title or "" if row is None else row


def _alone(request: Request, member: User) -> Request:
    return Request(k=request.k, user=member, messages=request.messages)
