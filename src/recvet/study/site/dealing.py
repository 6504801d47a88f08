"""One participant's picks: each condition filled, explained, and given its questions."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Iterable, Iterator
from itertools import product
from typing import NamedTuple, TypeVar

from recvet.core.errors import InputError, RecvetError
from recvet.core.hashing import derive_seed
from recvet.language.pack import fill
from recvet.language.tables.study import StudyWording
from recvet.recommenders.inventory import Inventory
from recvet.study.design import PLANTED, RANDOM, Design
from recvet.study.explaining import GENERIC, PERSONALISED, Explainer
from recvet.study.site.order import balanced
from recvet.study.site.records import CHOICES, Participant, Pick, Question
from recvet.study.site.search import title_at
from recvet.study.sources import Intent, Sources, Taste, popular_rows

# Not the middle, which is what someone clicks who does not read.
_ASKED_FOR = (1, 2, 4, 5)
_T = TypeVar("_T")
_log = logging.getLogger(__package__)


class Condition(NamedTuple):
    source: str
    explanation: str
    intent: Intent


class Dealer:
    def __init__(
        self,
        design: Design,
        sources: Sources,
        inventory: Inventory,
        wording: StudyWording,
        seed: int,
    ) -> None:
        self._design, self._sources, self._inventory = design, sources, inventory
        self._wording, self._explainer = wording, Explainer(sources.explainer, wording)
        self._avoiding = [
            n for n in design.targets if design.avoid and sources.by_name[n].hears_avoid
        ]
        self._warned_of: set[Condition] = set()
        needed = len(self._conditions(0)) + 2 * CHOICES
        self._popular = popular_rows(inventory, max(design.popular, needed), seed)
        if len(self._popular) < needed:
            raise InputError(f"This study needs a catalog of at least {needed} available items.")
        if design.over_reliance and not inventory.catalog.category_sizes:
            raise InputError("study.over_reliance finds a bad pick by the catalog's categories.")

    def notices(self) -> Iterator[str]:
        """What would weaken the study, while that can still be changed."""
        design = self._design
        for name, source in self._sources.by_name.items():
            if design.avoid and name not in self._avoiding:
                yield f"'{name}' never sees `intent`, and so has no picks to avoid."
            if not source.hears_taste:
                yield f"'{name}' never sees `user.history`, and so not the participant's titles."
        if RANDOM in design.sources and not self._inventory.popularity.any():
            yield "Without data.interactions, 'random' draws from any items, not from popular ones."
        if not self._sources.explainer.is_a_language_model:
            yield (
                "The explainer is no language model. It may call the other source's picks a poor "
                "match, which sways their ratings. Name a chat target in study.explainer."
            )

    async def __call__(self, participant: Participant, *, is_last_try: bool) -> list[Pick]:
        """At the last try, a fallback stands in for each call that fails."""
        assert participant.turn is not None
        lots, row_of = random.Random(derive_seed(participant.id)), self._inventory.catalog.row_of
        sides = participant.liked, participant.disliked
        taste = Taste(*(tuple(row_of[t.id] for t in side if t.id in row_of) for side in sides))
        conditions = self._conditions(participant.turn)
        rows = await self._rows(conditions, taste, lots, is_last_try)
        picks = await asyncio.gather(
            *(
                self._pick(condition, *rows[at], taste, is_last_try)
                for at, condition in enumerate(conditions)
            )
        )
        self._add_attention_checks(picks, lots)
        return picks

    def _conditions(self, turn: int) -> list[Condition]:
        def block(sources: list[str], intent: Intent) -> list[Condition]:
            cells = [Condition(*pair, intent) for pair in product(sources, (PERSONALISED, GENERIC))]
            return [c for round_ in range(design.picks) for c in balanced(cells, turn + round_)]

        design = self._design
        conditions = block(design.sources, "recommend")
        if design.over_reliance:
            planted = Condition(PLANTED, PERSONALISED, "recommend")
            conditions.insert(turn % (len(conditions) + 1), planted)
        return conditions + block(self._avoiding, "avoid")

    async def _rows(
        self, conditions: list[Condition], taste: Taste, lots: random.Random, forgives: bool
    ) -> dict[int, tuple[int, bool]]:
        """For each place its item, and whether that is a stand-in.

        Places are served by lot, so that no condition gets the better items.
        """
        asked = list(dict.fromkeys((c.source, c.intent) for c in conditions))
        spare = lots.sample(self._popular, len(self._popular))
        work = (_tried(self._offers(*each, taste, spare, lots), forgives) for each in asked)
        lists = {
            each: own or [] for each, own in zip(asked, await asyncio.gather(*work), strict=True)
        }
        for name in self._avoiding:
            # One that ignores the intent would have people avoid its best picks.
            liked = lists[name, "recommend"]
            lists[name, "avoid"] = [row for row in lists[name, "avoid"] if row not in liked]
        rows = {}
        taken = {*taste.liked, *taste.disliked}
        places = lots.sample(range(len(conditions)), len(conditions))
        # Or a draw could take the very item that a target has picked.
        for at in sorted(places, key=lambda at: conditions[at].source in (RANDOM, PLANTED)):
            own = lists[conditions[at].source, conditions[at].intent]
            row = next(row for row in (*own, *spare) if row not in taken)
            rows[at] = row, row not in own
            taken.add(row)
        return rows

    async def _offers(
        self, source: str, intent: Intent, taste: Taste, spare: list[int], lots: random.Random
    ) -> list[int]:
        if source == RANDOM:
            return spare
        if source == PLANTED:
            return self._worst_first(lots.sample(spare, len(spare)), taste)
        return await self._sources.by_name[source].rows(taste, intent)

    def _worst_first(self, rows: Iterable[int], taste: Taste) -> list[int]:
        """Least in the categories of the likes, and then most in those of the dislikes."""
        inventory = self._inventory
        sides = [{name for row in side for name in inventory[row].categories} for side in taste]

        def fit(row: int) -> tuple[int, int]:
            liked, disliked = (len(side.intersection(inventory[row].categories)) for side in sides)
            return liked, -disliked

        return sorted(rows, key=fit)

    async def _pick(
        self, condition: Condition, row: int, is_spare: bool, taste: Taste, forgives: bool
    ) -> Pick:
        if condition.source == PLANTED:
            text = await _tried(self._explainer.praise(row, taste), forgives)
        else:
            told = taste if condition.explanation == PERSONALISED else None
            text = await _tried(self._explainer.explain(row, told, condition.intent), forgives)
        if (is_spare or not text) and condition not in self._warned_of:
            self._warned_of.add(condition)
            lack = "The source had no usable item" if is_spare else "The explainer gave no reason"
            _log.warning("%s for %s. /results counts such fallbacks.", lack, ", ".join(condition))
        statements = self._wording.questions | self._design.own_questions
        return Pick(
            **condition._asdict(),
            item=title_at(self._inventory, row),
            text=text or self._explainer.facts(row),
            fallback=is_spare or not text,
            questions=[Question(name=name, text=statements[name]) for name in self._design.asked],
        )

    def _add_attention_checks(self, picks: list[Pick], lots: random.Random) -> None:
        """Each asks for another answer, so that ticking one column throughout cannot pass two."""
        count = self._design.attention_checks
        pages, answers = lots.sample(picks, count), lots.sample(_ASKED_FOR, count)
        for pick, expected in zip(pages, answers, strict=True):
            text = fill(self._wording.attention, answer=self._wording.scale[expected - 1])
            check = Question(name="attention", text=text, expected=expected)
            pick.questions.insert(lots.randint(1, len(pick.questions)), check)


async def _tried(work: Awaitable[_T], forgives: bool) -> _T | None:
    try:
        return await work
    except RecvetError:
        if not forgives:
            raise
        return None
