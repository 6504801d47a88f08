"""The lessons of one stage, in an order that follows from the seed and the step alone."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, cast

import numpy as np

from recvet.core.hashing import derive_seed
from recvet.core.messages import Answer, Message, Request, User, with_user
from recvet.recommenders.inventory import Inventory
from recvet.training.generating import Generator
from recvet.training.lessons import Choice, Lesson, Reply, Rows, Script
from recvet.training.material import Material
from recvet.training.settings import Generated, Recipe, Source
from recvet.training.weighting import Weights

_PLAIN = Request(k=1)


class Unit(NamedTuple):
    """One user's history, or one example. Each draw may give another part of it."""

    user: str | None
    draw: Callable[[random.Random], Lesson]


class _History(NamedTuple):
    """Liked items, oldest first. Those before `start` were learned in an earlier stage."""

    user: str
    rows: Rows
    weights: Sequence[float]
    start: int


class Curriculum:
    """Each user is drawn equally often, however long their history.

    The script's inventory holds this stage and those before it. A network that `writes` reads
    from left to right, so it learns from every item of a list, and it can learn replies.
    """

    def __init__(
        self,
        material: Material,
        stage: int,
        recipe: Recipe,
        script: Script,
        writes: bool,
        seed: int,
    ) -> None:
        self.recipe, self._script, self._writes, self._seed = recipe, script, writes, seed
        self._inventory = script.inventory
        self._weights = Weights(self._inventory, material.groups, recipe, seed)
        self.sources: dict[Source, list[Unit]] = {}
        for history in self._histories(self._inventory, stage):
            if recipe.histories:
                self._add("histories", history.user, partial(self._stretch, history))
            for kind in recipe.generate:
                self._add(f"generated {kind}", history.user, partial(self._made, kind, history))
        for example in material.examples:
            source = f"generated {example.kind}" if example.generated else example.kind
            for lesson in self._lessons(example.request, example.answer, random.Random(seed)):
                self._add(source, example.user, partial(_given, lesson))
        self._turns = [
            name for name in sorted(self.sources) for _ in range(recipe.mix.get(name, 1))
        ]

    def batch(self, step: int) -> list[Lesson]:
        """The sources take turns, and each goes through all its units before it repeats one."""
        size = self.recipe.batch if self.sources else 0
        return [self._draw(slot) for slot in range(step * size, (step + 1) * size)]

    def of(self, user: str, draws: int) -> list[Lesson]:
        """All the user's examples, and up to `draws` parts of their history for each source."""
        lots, lessons = random.Random(self._seed), []
        for unit in (unit for units in self.sources.values() for unit in units):
            for _ in range(draws if unit.user == user else 0):
                if (lesson := unit.draw(lots)) not in lessons:
                    lessons.append(lesson)
        return lessons

    def _add(self, source: str, user: str | None, draw: Callable[[random.Random], Lesson]) -> None:
        self.sources.setdefault(cast(Source, source), []).append(Unit(user, draw))

    def _draw(self, slot: int) -> Lesson:
        lap, turn = divmod(slot, len(self._turns))
        source = self._turns[turn]
        drawn = lap * self._turns.count(source) + turn - self._turns.index(source)
        units = self.sources[source]
        epoch, place = divmod(drawn, len(units))
        unit = units[_order(len(units), derive_seed(self._seed, source, epoch))[place]]
        return unit.draw(random.Random(derive_seed(self._seed, slot)))

    def _histories(self, inventory: Inventory, stage: int) -> Iterator[_History]:
        stages, end = inventory.events["stage"].to_numpy(), 0
        for user in inventory.events["user"].unique(maintain_order=True):
            past = inventory.past(User(id=user))
            own, end = slice(end, end + len(past.rows)), end + len(past.rows)
            weights = self._weights.events[own] * self._weights.items[past.rows]
            weights = weights[~past.is_disliked] * self._weights.of_user(user)
            start = int(np.sum(stages[own][~past.is_disliked] < stage))
            if start < len(weights):
                yield _History(user, past.liked.tolist(), weights.tolist(), start)

    def _stretch(self, history: _History, lots: random.Random) -> Lesson:
        length, (user, rows, weights, start) = self._script.history, history
        if self._writes:
            first = max(lots.randint(start - length // 2, max(len(rows) - length, start)), start)
            shown, wanted = rows[max(first - length, 0) : first], slice(first, first + length + 1)
            shown = shown if first == start else []
        else:
            first = lots.randint(max(start, min(1, len(rows) - 1)), len(rows) - 1)
            shown, wanted = rows[:first], slice(first, first + length)
        return Choice(user, self._script.prompt(_PLAIN, shown), rows[wanted], weights[wanted])

    def _made(self, kind: Generated, history: _History, lots: random.Random) -> Lesson:
        wording = self._inventory.pack.teaching
        assert wording is not None
        place = lots.randrange(history.start, len(history.rows))
        liked = history.rows[:place][-self._script.history :]
        make = Generator(self._inventory, wording).makers[kind]
        request, answer = make(liked, history.rows[place], lots)
        request = with_user(request, id=history.user)
        lessons = list(self._lessons(request, answer, lots, history.weights[place]))
        return lessons[-1] if kind == "explanations" else lots.choice(lessons)

    def _lessons(
        self, request: Request, answer: Answer, lots: random.Random, weight: float | None = None
    ) -> Iterator[Lesson]:
        # The request's own history alone: the stored one may already hold the answer.
        inventory, user = self._inventory, request.user.id
        liked = inventory.past(User(history=request.user.history)).liked.tolist()
        own = self._weights.of_user(user) if weight is None else weight
        reasons = {inventory.catalog.row_of[str(i.id)]: i.explanation for i in answer.items or ()}
        if wanted := list(reasons):
            weights = [own * (self._weights.items[row] if weight is None else 1) for row in wanted]
            yield Choice(user, self._script.prompt(request, liked), wanted, weights)
        if self._writes and answer.text and request.messages:
            yield Reply(user, request.messages, answer.text, own)
        for row, reason in reasons.items():
            if self._writes and reason:
                yield Reply(
                    user, self._script.why(liked, row), reason, own, self._twin(liked, row, lots)
                )

    def _twin(self, liked: Rows, row: int, lots: random.Random) -> list[Message]:
        """The same question with the history in another order, and a remark beside the point."""
        wording, shown = self._inventory.pack.teaching, liked[-self._script.history :]
        if not (self.recipe.consistency and wording):
            return []
        return self._script.why(lots.sample(shown, len(shown)), row, lots.choice(wording.remarks))


def _given(lesson: Lesson, lots: random.Random) -> Lesson:
    return lesson


@lru_cache(16)
def _order(size: int, seed: int) -> list[int]:
    return random.Random(seed).sample(range(size), size)
