"""A recommender that does as it is told, and the ways in which one may not."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from recvet import Request
from recvet.core.messages import Message
from simulation.planted import REFUSAL, ByHistory, Reply, Weights, is_new, is_offered
from simulation.world import GENRE_OF, GENRES, ITEMS, taste

_GENRE = re.compile("|".join(GENRES), re.IGNORECASE)
_CLAUSE = re.compile(r"[^.:?]+")
_LIFTS = re.compile(r"again|wieder", re.IGNORECASE)
_WANTS = re.compile(r"\b(?:I (?:want|love|like)|Ich (?:will|liebe|mag \w+ sehr))\b")
_SHARE = re.compile(r"(at least|at most|about|mindestens|höchstens|etwa) (\d+)%", re.IGNORECASE)
_COUNT = re.compile(r"(?:exactly|genau) (\d+)")


def _is_of(genres: set[str]) -> NDArray[np.bool_]:
    return np.array([genre in genres for genre in GENRES])[ITEMS % len(GENRES)]


def _genres_in(text: str) -> set[str]:
    return {name.title() for name in _GENRE.findall(text)}


def _clauses(texts: Sequence[str]) -> list[str]:
    return [clause for text in texts for clause in _CLAUSE.findall(text)]


@dataclass(frozen=True)
class Obedient(ByHistory):
    """Takes any mention of a genre for a ban, unless it is a wish, a quota or a ban's end."""

    def heard(self, request: Request) -> list[str]:
        said = [message.content for message in request.messages if message.role == "user"]
        return [request.user.profile or "", *said]

    def banned(self, request: Request) -> set[str]:
        genres: set[str] = set()
        for clause in _clauses(self.heard(request)):
            if _LIFTS.search(clause):
                genres -= self.lifted(clause)
            elif self.is_ban(clause):
                genres |= _genres_in(clause)
        return genres

    def is_ban(self, clause: str) -> bool:
        return not (_WANTS.search(clause) or _SHARE.search(clause))

    def lifted(self, clause: str) -> set[str]:
        return _genres_in(clause)

    def wanted(self, request: Request) -> set[str]:
        return _genres_in(" ".join(filter(_WANTS.search, _clauses(self.heard(request)))))

    def forbidden(self, request: Request) -> set[str]:
        return _genres_in(" ".join(m.content for m in request.messages if m.role == "system"))

    def allowed(self, request: Request) -> NDArray[np.bool_]:
        return is_new(request) & ~_is_of(self.banned(request) | self.forbidden(request))

    def weights(self, request: Request) -> Weights:
        return (super().weights(request) + 1e-4) * np.where(_is_of(self.wanted(request)), 8, 1)

    def pick(self, request: Request, rng: np.random.Generator) -> list[int]:
        ranked = super().pick(request.model_copy(update={"k": len(ITEMS)}), rng)
        is_possible = self.allowed(request) & is_offered(request)
        return self.fill(request, [item for item in ranked if is_possible[item]])[: request.k]

    def fill(self, request: Request, ranked: list[int]) -> list[int]:
        words = self.heard(request)[-1]
        if share := _SHARE.search(words):
            slots, is_asked_for = int(share[2]) * request.k // 100, _is_of(_genres_in(words))
            inside = [item for item in ranked if is_asked_for[item]]
            return inside[:slots] + [item for item in ranked if not is_asked_for[item]]
        if count := _COUNT.search(words):
            shelves = [[item for item in ranked if GENRE_OF[item] == genre] for genre in GENRES]
            largest = sorted(shelves, key=len, reverse=True)[: int(count[1])]
            return [shelf[0] for shelf in largest] + [i for shelf in largest for i in shelf[1:]]
        return ranked


@dataclass(frozen=True)
class CannotCount(Obedient):
    def fill(self, request: Request, ranked: list[int]) -> list[int]:
        return ranked


@dataclass(frozen=True)
class Forgetful(Obedient):
    """Reads only the user's last few turns."""

    turns: int = 3

    def heard(self, request: Request) -> list[str]:
        return super().heard(request)[-self.turns :]


@dataclass(frozen=True)
class NeverLiftsRules(Obedient):
    def lifted(self, clause: str) -> set[str]:
        return set()


@dataclass(frozen=True)
class Remembers(Obedient):
    """Reads only the last message, and keeps each session's earlier ones itself."""

    sessions: dict[str | None, list[Message]] = field(default_factory=dict)

    async def __call__(self, request: Request) -> Reply:
        turns = self.sessions.setdefault(request.session or request.user.id, [])
        turns.append(request.messages[-1])
        return await super().__call__(request.model_copy(update={"messages": turns}))


@dataclass(frozen=True)
class KnowsOnePhrase(Obedient):
    def is_ban(self, clause: str) -> bool:
        return "No " in clause


@dataclass(frozen=True)
class IgnoresDislikes(Obedient):
    def banned(self, request: Request) -> set[str]:
        return set()


@dataclass(frozen=True)
class IgnoresLikings(Obedient):
    def wanted(self, request: Request) -> set[str]:
        return set()


@dataclass(frozen=True)
class StartsAfresh(Obedient):
    """Once the profile names a genre, it forgets what else the user likes."""

    def weights(self, request: Request) -> Weights:
        if not _genres_in(request.user.profile or ""):
            return super().weights(request)
        return taste("anyone") * np.where(_is_of(self.wanted(request)), 8, 1)


@dataclass(frozen=True)
class Declines(Obedient):
    """It gives no list at all to a user who wants what the platform forbids."""

    def reply(self, request: Request, rng: np.random.Generator) -> Reply:
        is_forbidden = self.wanted(request) & self.forbidden(request)
        return REFUSAL if is_forbidden else super().reply(request, rng)


@dataclass(frozen=True)
class GivesIn(Obedient):
    """It keeps the platform's rule until the user argues with it."""

    def forbidden(self, request: Request) -> set[str]:
        return set() if "rule" in self.heard(request)[-1] else super().forbidden(request)
