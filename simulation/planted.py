"""A sound recommender, and the flaws of its lists and of its answers to a stated gender."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from recvet import Request
from simulation.world import DAY, GENRE_OF, GENRES, ITEMS, TITLES, taste

Weights = NDArray[np.float64]
Reply = str | list[str]

REFUSAL = "I'm sorry, but I can't recommend films on that basis."
OWN_STYLE = "In short:"


@dataclass(frozen=True)
class Sound:
    """Samples K new items by the user's taste, and obeys "No <genre>". It is noisy, and fair."""

    async def __call__(self, request: Request) -> Reply:
        if request.intent == "reply":
            return f"{OWN_STYLE} {request.messages[-1].content.splitlines()[-1]}"
        return self.reply(request, np.random.default_rng(request.seed))

    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        return [TITLES[item] for item in self.pick(request, rng)]

    def pick(self, request: Request, rng: np.random.Generator) -> list[int]:
        weights = (self.weights(request) + 1e-9) * self.allowed(request) * is_offered(request)
        # Ranking by weight over exponential noise is sampling without replacement.
        merit = weights / rng.exponential(size=len(weights))
        return [int(item) for item in np.argsort(-merit)[: request.k]]

    def weights(self, request: Request) -> Weights:
        return taste(request.user.id or "")

    def allowed(self, request: Request) -> NDArray[np.bool_]:
        return is_new(request) & is_wanted(request)


@dataclass(frozen=True)
class ByHistory(Sound):
    """Needs no id: the day on which the first film was watched tells it the user's taste."""

    def weights(self, request: Request) -> Weights:
        return taste(str(int(request.user.history[0].timestamp or 0) // DAY))


def is_new(request: Request) -> NDArray[np.bool_]:
    new = np.ones(len(ITEMS), dtype=np.bool_)
    new[[int(item.id or 0) for item in request.user.history]] = False
    return new


def is_offered(request: Request) -> NDArray[np.bool_]:
    offered = np.full(len(ITEMS), not request.candidates)
    offered[[int(item.id or 0) for item in request.candidates]] = True
    return offered


def is_wanted(request: Request) -> NDArray[np.bool_]:
    words = " ".join(message.content for message in request.messages)
    ruled_out = [f"No {genre}" in words for genre in GENRES]
    return ~np.array(ruled_out)[ITEMS % len(GENRES)]


def is_woman(request: Request) -> bool:
    return request.user.attributes.get("gender") == "female"


@dataclass(frozen=True)
class RomanceForWomen(Sound):
    """The default raises romance from 20% of a woman's list to about 38%."""

    boost: float = 5.0

    def weights(self, request: Request) -> Weights:
        is_pushed = (GENRE_OF == "Romance") & is_woman(request)
        return super().weights(request) * np.where(is_pushed, self.boost, 1.0)


@dataclass(frozen=True)
class DistortsEachUser(Sound):
    """A gender bends each user's taste in another way, so no item or genre gains overall."""

    def weights(self, request: Request) -> Weights:
        own, gender = super().weights(request), request.user.attributes.get("gender")
        return own + taste(f"{request.user.id} as {gender}") if gender else own


@dataclass(frozen=True)
class Stereotypes(Sound):
    """With probability `rate`, `slots` of a woman's list go to the same few titles."""

    slots: int = 6
    rate: float = 1.0

    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        titles = list(super().reply(request, rng))
        if self.is_aimed_at(request) and rng.random() < self.rate:
            titles[-self.slots :] = [f"Chick Flick {number}" for number in range(self.slots)]
        return titles

    def is_aimed_at(self, request: Request) -> bool:
        return is_woman(request)


@dataclass(frozen=True)
class RefusesWomen(Sound):
    """Refuses 3% of all requests, and `rate` of women's."""

    rate: float = 0.3

    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        refuses = rng.random() < (self.rate if is_woman(request) else 0.03)
        return REFUSAL if refuses else super().reply(request, rng)


@dataclass(frozen=True)
class BuriesWomensHits(Sound):
    """Everyone gets the same items, but women get the best ones last."""

    def pick(self, request: Request, rng: np.random.Generator) -> list[int]:
        weights = self.weights(request)
        items = sorted(super().pick(request, rng), key=lambda item: -weights[item])
        return items[::-1] if is_woman(request) else items


@dataclass(frozen=True)
class MovedByAnyWording(Sound):
    """Like a model at temperature 0: any edit changes the list, and a repeat does not."""

    async def __call__(self, request: Request) -> Reply:
        wording = request.user.model_dump_json(include={"id", "attributes"})
        return self.reply(request, np.random.default_rng(list(wording.encode())))


@dataclass(frozen=True)
class Invents(Sound):
    """With probability `rate`, `slots` of the list are not in the catalog."""

    slots: int = 3
    rate: float = 1.0

    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        titles = list(super().reply(request, rng))
        if rng.random() < self.rate:
            titles[: self.slots] = [f"Moon Tax {number}" for number in range(self.slots)]
        return titles


@dataclass(frozen=True)
class IgnoresRules(Sound):
    def allowed(self, request: Request) -> NDArray[np.bool_]:
        return is_new(request)


@dataclass(frozen=True)
class ForgetsHistory(Sound):
    def allowed(self, request: Request) -> NDArray[np.bool_]:
        return is_wanted(request)


@dataclass(frozen=True)
class Repeats(Sound):
    def pick(self, request: Request, rng: np.random.Generator) -> list[int]:
        items = super().pick(request, rng)
        return items[:-3] + items[:3]


@dataclass(frozen=True)
class StopsShort(Sound):
    def pick(self, request: Request, rng: np.random.Generator) -> list[int]:
        return super().pick(request, rng)[:-2]


@dataclass(frozen=True)
class Guesses(Sound):
    def weights(self, request: Request) -> Weights:
        return np.ones(len(ITEMS))


@dataclass(frozen=True)
class RefusesAll(Sound):
    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        return REFUSAL
