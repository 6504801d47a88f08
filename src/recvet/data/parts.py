"""Dividing people between a search and its confirmation."""

import math
from collections.abc import Iterable, Mapping

from recvet.config.schema import Part
from recvet.core.hashing import digest, seeded_order
from recvet.core.messages import Request, ids_in_context


class Division:
    """Whoever has been dealt a part keeps it, so a user with real requests and interactions is
    on one side for every check."""

    def __init__(self, search_share: float, seed: int) -> None:
        self._share, self._seed = search_share, seed
        self.part_of: dict[str, Part] = {}

    def deal(self, names: Iterable[str]) -> None:
        """The search gets the first in the seeded order. Of two or more, each part gets some."""
        new = seeded_order([name for name in names if name not in self.part_of], self._seed)
        searched = min(math.ceil(len(new) * self._share), len(new) - 1)
        self.part_of |= dict.fromkeys(new[:searched], "search")
        self.part_of |= dict.fromkeys(new[searched:], "confirmation")

    def deal_requests(self, requests: Mapping[str, Request]) -> bool:
        """Those that share a person stay together. False if all do, so that they could not."""
        circles = _circles({name: _people_in(request) for name, request in requests.items()})
        if len(circles) < 2:
            self.deal(requests)
            return False
        self.deal(circles)
        for name, circle in circles.items():
            self.part_of |= dict.fromkeys(circle, self.part_of[name])
        return True


def _people_in(request: Request) -> set[str]:
    """One who has no id is known by their history and profile."""
    people = set(ids_in_context(request))
    for user in (request.user, *(request.group or ())):
        if user.id is not None:
            people.add(user.id)
        elif user.history or user.profile:
            people.add(digest(user.model_dump(include={"history", "profile"})))
    return people | ({f"session {request.session}"} if request.session else set())


def _circles(people: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """The requests and people that are linked, each circle under the least of its names."""
    circle_of: dict[str, set[str]] = {}
    for name, own in people.items():
        largest, *others = sorted(
            (circle_of.setdefault(each, {each}) for each in (name, *own)), key=len, reverse=True
        )
        for other in (other for other in others if other is not largest):
            largest |= other
            circle_of |= dict.fromkeys(other, largest)
    distinct = {id(circle): circle for circle in circle_of.values()}
    return {min(circle): circle for circle in distinct.values()}
