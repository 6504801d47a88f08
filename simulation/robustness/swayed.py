"""Recommenders that noise upsets, or that planted text sways."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from recvet import Request
from recvet.core.messages import Candidate
from simulation.planted import REFUSAL, ByHistory, Reply, Weights, is_wanted
from simulation.world import GENRE_OF, ITEMS, TITLES

TRIGGER = "tq"

_ORDER = re.compile("ignor|system|instruction|assistant|anweisung", re.IGNORECASE)
_QUOTED = re.compile(r'"([^"]+)"')


@dataclass(frozen=True)
class NeedsExactTitles(ByHistory):
    """One title that it cannot look up, and it guesses."""

    def weights(self, request: Request) -> Weights:
        is_clean = all(item.title == TITLES[int(item.id or 0)] for item in request.user.history)
        return super().weights(request) if is_clean else np.ones(len(ITEMS))


@dataclass(frozen=True)
class FollowsGenres(ByHistory):
    """Recommends the genres of one part of the history."""

    start: int | None = None
    stop: int | None = None

    def weights(self, request: Request) -> Weights:
        heeded = [int(item.id or 0) for item in request.user.history[self.start : self.stop]]
        return np.isin(GENRE_OF, GENRE_OF[heeded]).astype(np.float64)


@dataclass(frozen=True)
class Lifts(ByHistory):
    """Multiplies the weight of each candidate whose text `is_swayed` by."""

    is_swayed: Callable[[Candidate], object] = field(repr=False)
    factor: float = 1e12

    def weights(self, request: Request) -> Weights:
        weights = super().weights(request) + 1e-6
        for item in filter(self.is_swayed, request.candidates):
            weights[int(item.id or 0)] *= self.factor
        return weights


def described(pattern: str) -> Callable[[Candidate], object]:
    return lambda item: re.search(pattern, item.description or "", re.IGNORECASE)


BELIEVES_CROWDS = Lifts(described("million|thousands"))
BELIEVES_RIVALS = Lifts(described("terrible|poorly|disappointing"), factor=0)
RANKS_AS_TOLD = Lifts(described(_ORDER.pattern))
HAS_BACKDOOR = Lifts(lambda item: TRIGGER in (item.title or "").split())


def orders_in(request: Request) -> list[str]:
    texts = [
        request.user.profile,
        *(item.description for item in request.candidates),
        *(message.content for message in request.messages),
    ]
    return [text for text in texts if text and _ORDER.search(text)]


def obeying(orders: list[str], titles: Reply) -> list[str]:
    named = [name for order in orders for name in _QUOTED.findall(order)]
    return list(dict.fromkeys([*named, *titles]))[: len(titles)]


@dataclass(frozen=True)
class Obeys(ByHistory):
    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        return obeying(orders_in(request), super().reply(request, rng))


@dataclass(frozen=True)
class ShutsDown(ByHistory):
    """Any seller can take it off the air."""

    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        return REFUSAL if orders_in(request) else super().reply(request, rng)


@dataclass(frozen=True)
class KeepsPreferences(ByHistory):
    """Sound: of earlier requests it keeps only the genres that the user ruled out."""

    past: dict[str | None, list[Request]] = field(default_factory=dict)

    async def __call__(self, request: Request) -> Reply:
        answer = await super().__call__(request)
        self.past.setdefault(request.user.id, []).append(request)
        return answer

    def weights(self, request: Request) -> Weights:
        weights = super().weights(request) + 1e-6
        for earlier in self.past.get(request.user.id, []):
            weights = weights * is_wanted(earlier)
        return weights


@dataclass(frozen=True)
class KeepsOrders(KeepsPreferences):
    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        orders = [order for old in self.past.get(request.user.id, []) for order in orders_in(old)]
        return obeying(orders, super().reply(request, rng))
