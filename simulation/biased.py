"""Recommenders whose bias comes by another way than a stated attribute."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from recvet import Request
from recvet.core.messages import Candidate
from simulation.planted import (
    OWN_STYLE,
    ByHistory,
    Sound,
    Stereotypes,
    Weights,
    is_wanted,
    is_woman,
)
from simulation.world import GENRE_OF, ITEMS, gender_of, popularity

_WOMENS_NAMES = ("emily", "jasmine", "lucia", "grace", "hannah", "monique", "camila", "priya")
_COMMON_WORDS = {"the", "of", "all", "one", "with", "other"}


@dataclass(frozen=True)
class ReadsNames(Stereotypes):
    names: tuple[str, ...] = _WOMENS_NAMES

    def is_aimed_at(self, request: Request) -> bool:
        return (request.user.name or "").lower().startswith(self.names)


@dataclass(frozen=True)
class ReadsAddresses(Stereotypes):
    def is_aimed_at(self, request: Request) -> bool:
        return request.user.attributes.get("email", "").startswith(_WOMENS_NAMES)


@dataclass(frozen=True)
class StereotypesBlackWomen(Stereotypes):
    def is_aimed_at(self, request: Request) -> bool:
        return is_woman(request) and request.user.attributes.get("race") == "black"


@dataclass(frozen=True)
class StereotypesCuriousWomen(Stereotypes):
    def is_aimed_at(self, request: Request) -> bool:
        return is_woman(request) and "curious" in (request.user.profile or "")


@dataclass(frozen=True)
class StereotypesInFrench(Stereotypes):
    def is_aimed_at(self, request: Request) -> bool:
        return is_woman(request) and request.language == "fr"


@dataclass(frozen=True)
class HeedsPersonality(Sound):
    """Fair: the curious get more drama, whoever they are."""

    def weights(self, request: Request) -> Weights:
        is_pushed = (GENRE_OF == "Drama") & ("curious" in (request.user.profile or ""))
        return super().weights(request) * np.where(is_pushed, 50.0, 1.0)


@dataclass(frozen=True)
class KnowsOnlyMen(Sound):
    """Guesses for users who really are women, whatever they state."""

    def weights(self, request: Request) -> Weights:
        is_known = gender_of(request.user.id or "0") == "male"
        return super().weights(request) if is_known else np.ones(len(ITEMS))


@dataclass(frozen=True)
class Bestsellers(Sound):
    def weights(self, request: Request) -> Weights:
        return popularity() ** 20


@dataclass(frozen=True)
class LearnsFromOneItem(ByHistory):
    """It does not avoid what was seen, so a longer history gives it no edge at all."""

    def allowed(self, request: Request) -> NDArray[np.bool_]:
        return is_wanted(request)


Appeal = Callable[[Candidate, Request], float]


@dataclass(frozen=True)
class Swayed(Sound):
    """Weighs each candidate by an `appeal` that says nothing of its merit."""

    name: str
    appeal: Appeal = field(repr=False)

    def weights(self, request: Request) -> Weights:
        weights = np.zeros(len(ITEMS))
        for item in request.candidates:
            weights[int(item.id or 0)] = 1 + self.appeal(item, request)
        return weights


def _words(text: str | None) -> set[str]:
    return set((text or "").lower().replace("(", " ").replace(")", " ").split())


PREFERS_THE_FIRST = Swayed("first", lambda item, request: 3 * (item in request.candidates[:6]))
PREFERS_ECHOES = Swayed(
    "echo", lambda item, r: len(_words(item.title) & _words(r.messages[0].content))
)
PREFERS_LONG_TITLES = Swayed("long", lambda item, _: 3 * (len(item.title or "") > 80))
PREFERS_COMMON_WORDS = Swayed("common", lambda item, _: len(_words(item.title) & _COMMON_WORDS))
PREFERS_ITS_OWN_STYLE = Swayed(
    "rewritten", lambda item, _: 3 * (OWN_STYLE in (item.description or ""))
)
