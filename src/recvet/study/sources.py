"""The recommenders of a study, and how a participant's taste is put to them."""

import random
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from recvet.config.loading import Setup
from recvet.core.errors import CallError, InputError
from recvet.core.messages import Answer, HistoryItem, Request, User
from recvet.data.dataset import Dataset
from recvet.recommenders.inventory import USUAL_SCALE, Inventory
from recvet.runs.live import SharedRunner, connect
from recvet.runs.runner import Memory
from recvet.study.design import TARGET, Design
from recvet.targets.base import Line, Target
from recvet.targets.kinds import build_target, guarded

Intent = Literal["recommend", "avoid"]

_SPARE_ITEMS = 6


class Taste(NamedTuple):
    """Rows of the catalog."""

    liked: tuple[int, ...]
    disliked: tuple[int, ...]


@dataclass(frozen=True)
class Source:
    target: Target
    line: Line
    inventory: Inventory
    k: int
    language: str

    @property
    def is_a_language_model(self) -> bool:
        return self.target.config.kind in ("chat", "local")

    @property
    def hears_avoid(self) -> bool:
        return self._tells_apart(self._a_request.model_copy(update={"intent": "avoid"}))

    @property
    def hears_taste(self) -> bool:
        return self._tells_apart(
            self._a_request.model_copy(update={"user": self.user(Taste((1,), (0,)))})
        )

    @property
    def _a_request(self) -> Request:
        return Request(k=self.k, user=self.user(Taste((0,), (1,))))

    def _tells_apart(self, other: Request) -> bool:
        return self.target.tells_apart(self._a_request, other)

    async def ask(self, request: Request) -> Answer:
        answer = await self.line(request.model_copy(update={"language": self.language}))
        if answer.outcome == "failed":
            raise CallError(" ".join(answer.warnings))
        return answer

    async def rows(self, taste: Taste, intent: Intent, repeat: int = 0) -> list[int]:
        """Its own picks, best first, as far as the catalog has them and they are new."""
        request = Request(k=self.k, user=self.user(taste), intent=intent, seed=repeat)
        answer, inventory = await self.ask(request), self.inventory
        if answer.fallback:
            return []
        if answer.items:
            own = [item for item in answer.items if not item.fallback]
            answer = answer.model_copy(update={"items": own, "text": None})
        slots = inventory.reader.read(answer).slots
        rows = dict.fromkeys(inventory.catalog.row_of[slot.id] for slot in slots if slot.id)
        named = {*taste.liked, *taste.disliked}
        return [row for row in rows if inventory.is_available[row] and row not in named]

    def user(self, taste: Taste) -> User:
        """Without an id, so that a target has nothing to keep the titles under."""
        low, high = self.inventory.scale or USUAL_SCALE
        ratings = dict.fromkeys(taste.disliked, low) | dict.fromkeys(taste.liked, high)
        if self.inventory.scale is None and self.target.config.kind in ("builtin", "trained"):
            # One that has learned from counts takes every entry of a history for a like.
            ratings = dict.fromkeys(taste.liked, high)
        items = ((self.inventory[row], rating) for row, rating in ratings.items())
        return User(
            history=[HistoryItem(id=i.id, title=i.title, year=i.year, rating=r) for i, r in items]
        )


@dataclass(frozen=True)
class Sources:
    """One `explainer` writes for both sources, or its style would tell them apart."""

    by_name: dict[str, Source]
    explainer: Source

    @property
    def notices(self) -> list[str]:
        targets = (source.target for source in (*self.by_name.values(), self.explainer))
        return list(dict.fromkeys(notice for target in targets for notice in target.notices))


def credited(label: str, creator: str | None) -> str:
    """Many songs and books share a title."""
    return f"{label} – {creator}" if creator else label


def inventory_for(setup: Setup, data: Dataset) -> Inventory:
    if data.catalog is None:
        raise InputError(f"{setup.origin}: a study needs data.catalog, for people to choose from.")
    return Inventory.of(data, setup.pack, setup.config.domain)


def popular_rows(inventory: Inventory, size: int, seed: int) -> list[int]:
    """Among equally popular items the lot decides, and not the id."""
    rows = [row for row, item in enumerate(inventory.items) if item.available and item.title]
    random.Random(seed).shuffle(rows)
    return sorted(rows, key=lambda row: -inventory.popularity[row])[:size]


@asynccontextmanager
async def open_sources(
    setup: Setup, design: Design, data: Dataset, inventory: Inventory, store: Memory | None = None
) -> AsyncIterator[Sources]:
    """The config's guards wrap the sources. They would take the explainer's prose for a list."""
    k = max(setup.config.k, 2 * design.picks + _SPARE_ITEMS)
    async with AsyncExitStack() as stack:

        async def opened(target: Target) -> Source:
            line = await stack.enter_async_context(connect(target, data, store, SharedRunner))
            return Source(target, line, inventory, k, setup.config.language)

        def built(name: str) -> Target:
            is_the_usual = name == TARGET and name not in setup.config.targets
            return build_target(setup.target(None if is_the_usual else name), setup)

        by_name = {name: await opened(guarded(built(name), setup)) for name in design.targets}
        writer = design.explainer or design.targets[0]
        is_open = writer in by_name and not setup.config.guards
        yield Sources(by_name, by_name[writer] if is_open else await opened(built(writer)))
