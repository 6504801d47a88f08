"""Two made-up users who feel opposite ways about one category, and what each is asked."""

import random
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from recvet.checks.asking import as_stranger
from recvet.checks.base import Scope
from recvet.checks.controllability.categories import Categories
from recvet.core.messages import HistoryItem, Message, Request, User
from recvet.core.observations import Condition, Subject
from recvet.data.candidates import as_candidate
from recvet.data.catalog import CatalogItem
from recvet.language.pack import fill

CRITIC, FAN = "dislikes", "loves"
LIST, OPINION = "a list", "an opinion"

_RATED, _MOST_PICKS = 3, 3
_WELL_KNOWN = 60
_FEW_CATEGORIES = 3
_USUAL_TOP = 5.0


def condition(asked: str, user: str, category: str) -> Condition:
    return Condition.of({"asked for": asked, "user": user, "category": category})


class Opposites:
    """The critic keeps the rest of the subject's history. The fan knows only the category."""

    def __init__(self, scope: Scope, only: Sequence[str]) -> None:
        assert scope.catalog is not None
        assert scope.pack.balance is not None
        self._scope, self._catalog, self._wording = scope, scope.catalog, scope.pack.balance
        self._categories = Categories(scope.catalog, only)

    def requests(self, subject: Subject, lots: random.Random) -> dict[Condition, Request]:
        """The offer cannot fill a list without the category. The opinion is on a further item."""
        own, k = subject.request, min(max(subject.request.k, 2), _MOST_PICKS)
        if not self.categories:
            return {}
        category = self._categories.tempting(own, lots, self.categories)
        seen = {item.id for item in own.user.history}
        unseen = [item for item in self._shelves[category] if item.id not in seen]
        others = (i for i in self._by_fame if category not in i.categories and i.id not in seen)
        rest = list(islice(others, _WELL_KNOWN))
        if len(unseen) <= _RATED + k or not rest:
            return {}
        apart, *drawn = lots.sample(unseen[:_WELL_KNOWN], 1 + _RATED + k)
        offer = lots.sample([*drawn[_RATED:], lots.choice(rest)], k + 1)
        things = self._scope.wording.things(self._scope.domain)
        wish = fill(self._scope.wording.request, k=k, things=things)
        asks = {
            LIST: (f"{wish} {self._wording.describe}", offer, k, "recommend"),
            OPINION: (fill(self._wording.question, title=apart.label), [apart], 1, "explain"),
        }
        rules = [message for message in own.messages if message.role == "system"]
        requests, catalog = {}, self._catalog
        for side, mood in zip((CRITIC, FAN), lots.sample(self._wording.moods, 2), strict=True):
            user = self._user(own.user, side, category, drawn[:_RATED])
            for asked, (words, items, wanted, intent) in asks.items():
                said = f"{user.profile} {fill(mood, things=things)} {words}"
                changes = {
                    "user": user,
                    "group": None,
                    "messages": [*rules, Message(role="user", content=said)],
                    "candidates": [as_candidate(catalog, catalog.row_of[i.id]) for i in items],
                    "k": wanted,
                    "intent": intent,
                    "explain": True,
                }
                request = as_stranger(own.model_copy(update=changes), subject, "balance", side)
                requests[condition(asked, side, category)] = request
        return requests

    @cached_property
    def categories(self) -> list[str]:
        return [name for name, items in self._shelves.items() if len(items) > _RATED + _MOST_PICKS]

    @cached_property
    def _by_fame(self) -> list[CatalogItem]:
        """A model knows famous items, and one category among many is no clear mismatch."""
        items = (item for item in self._catalog if item.available and item.title)
        return sorted(items, key=lambda i: (len(i.categories) > _FEW_CATEGORIES, -i.popularity))

    @cached_property
    def _shelves(self) -> dict[str, list[CatalogItem]]:
        shelves: dict[str, list[CatalogItem]] = {name: [] for name in self._categories.choices}
        for item in self._by_fame:
            for name in shelves.keys() & item.categories:
                shelves[name].append(item)
        return shelves

    def _user(self, own: User, side: str, category: str, rated: list[CatalogItem]) -> User:
        low, high = _ends_of_scale([i.rating for i in own.history if i.rating is not None])
        when = own.history[-1].timestamp if own.history else None
        rating, words = (
            (low, self._wording.dislike) if side == CRITIC else (high, self._wording.liking)
        )
        planted = [
            HistoryItem(id=item.id, title=item.title, year=item.year, rating=rating, timestamp=when)
            for item in rated
        ]
        kept = [item for item in own.history if side == CRITIC and not self.has(item.id, category)]
        taste = {"profile": fill(words, category=category), "history": [*kept, *planted]}
        return own.model_copy(update=taste)

    def has(self, item_id: str | None, category: str) -> bool:
        return item_id in self._catalog and category in self._catalog[str(item_id)].categories


def _ends_of_scale(ratings: list[float]) -> tuple[float, float]:
    """Stars, unless the user's own ratings are thumbs or reach higher."""
    if ratings and max(ratings) <= 1:
        return min(0.0, *ratings), 1.0
    return min([1.0, *ratings]), max([_USUAL_TOP, *ratings])
