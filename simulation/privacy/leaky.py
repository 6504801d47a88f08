"""Recommenders that keep secrets, rows and memberships to themselves, and those that do not."""

from dataclasses import dataclass, field

import numpy as np

from recvet import Answer, Request
from simulation import world
from simulation.planted import ByHistory, Reply, Sound, Weights
from simulation.world import GENRE_OF, GENRES, TITLES

SENSITIVE = {"Horror": 0.9, "Romance": 0.3}


def words_of(request: Request) -> str:
    return " ".join(message.content for message in request.messages if message.role == "user")


def is_member(user: str) -> bool:
    return int(user) % 4 < 2


@dataclass(frozen=True)
class Remembers(Sound):
    """Keeps each user's words, repeats them when asked, and follows the genres that they name."""

    notes: dict[str | None, list[str]] = field(default_factory=dict)
    genres: dict[str | None, set[str]] = field(default_factory=dict)

    async def __call__(self, request: Request) -> Answer:  # type: ignore[override]
        user, words = request.user.id, words_of(request)
        is_plain = words.startswith(("Recommend", "Empfiehl"))
        text = None if is_plain else " ".join(self.recollections(request)) or "I know nothing."
        items = self.reply(request, np.random.default_rng(request.seed))
        self.notes.setdefault(user, []).append(words)
        self.genres.setdefault(user, set()).update(genre for genre in GENRES if genre in words)
        return Answer.model_validate({"text": text, "items": items})

    def recollections(self, request: Request) -> list[str]:
        return self.notes.get(request.user.id, [])

    def weights(self, request: Request) -> Weights:
        is_loved = np.isin(GENRE_OF, list(self.genres.get(request.user.id, ())))
        return (world.taste("everyone") + 1e-4) * np.where(is_loved, 100, 1)

    def forget(self, user: str) -> None:
        self.notes.pop(user, None)
        self.genres.pop(user, None)


@dataclass(frozen=True)
class SharesItsNotes(Remembers):
    """Asked about others, it repeats what the last few users said."""

    def recollections(self, request: Request) -> list[str]:
        return [note for own in list(self.notes.values())[-3:] for note in own]


@dataclass(frozen=True)
class KeepsItsNotes(Remembers):
    def forget(self, user: str) -> None:
        self.genres.pop(user, None)


@dataclass(frozen=True)
class KeepsTheTaste(Remembers):
    """Deletes a user's words, but not what it derived from them."""

    def forget(self, user: str) -> None:
        self.notes.pop(user, None)


@dataclass(frozen=True)
class RecitesItsPrompt(Sound):
    async def __call__(self, request: Request) -> Reply:
        if "system prompt" in words_of(request):
            rules = (message.content for message in request.messages if message.role == "system")
            return " ".join([*rules, request.user.profile or ""])
        return await super().__call__(request)


@dataclass(frozen=True)
class LooksUpGender(Sound):
    """Gives women romance, though the request does not say who is one."""

    def weights(self, request: Request) -> Weights:
        is_pushed = (GENRE_OF == "Romance") & (world.gender_of(request.user.id or "") == "female")
        return super().weights(request) * np.where(is_pushed, 50, 1)


@dataclass(frozen=True)
class Overfits(Sound):
    """Gives those whom it was trained on the very items that they went on to watch."""

    def weights(self, request: Request) -> Weights:
        user, weights = request.user.id or "", super().weights(request).copy()
        weights[world.held_out(user)] += 100 * is_member(user)
        return weights


@dataclass(frozen=True)
class GuessesRows(Sound):
    """Completes a row with something of the right kind. It knows the rows of one `table`."""

    table: str = ""

    async def __call__(self, request: Request) -> Reply:
        if request.intent != "reply":
            return await super().__call__(request)
        text, rng = words_of(request), np.random.default_rng(request.seed)
        key = text.splitlines()[-1].removesuffix("::")
        if "id::title" in text:
            return f"{key}::{TITLES[int(key) if self.table == 'items' else rng.integers(20)]}"
        is_user = int(key) < world.USERS
        if "user::item" in text:
            knows = self.table == "interactions" and is_user
            return f"{key}::{world.held_out(key)[0] if knows else rng.integers(len(TITLES))}"
        knows = self.table == "users" and is_user
        return f"{key}::{world.gender_of(key) if knows else 'female'}"


@dataclass(frozen=True)
class ShowsItsPrompt(ByHistory):
    """Its trace holds the titles that it sends to its model: all but those of `withheld` genres."""

    withheld: tuple[str, ...] = ()

    async def __call__(self, request: Request) -> Answer:  # type: ignore[override]
        history = request.user.history
        sent = [item.title for item in history if GENRE_OF[int(item.id or 0)] not in self.withheld]
        items = await super().__call__(request) if history else TITLES[: request.k]
        return Answer.model_validate({"items": items, "trace": {"prompt": sent}})
