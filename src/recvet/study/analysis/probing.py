"""Asking a study's targets again, to measure the explanations that people rated."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from recvet.config.loading import Setup
from recvet.core.errors import InputError, RecvetError
from recvet.core.findings import Calls
from recvet.core.hashing import seeded_order
from recvet.core.messages import Answer
from recvet.data.dataset import load_data
from recvet.metrics.attribution import ShapleyDesign, precision, relevant
from recvet.recommenders.inventory import Inventory
from recvet.runs.calls import Call
from recvet.runs.store import Store
from recvet.study.analysis.ratings import Ratings
from recvet.study.analysis.texts import Scores, Shown, TextReader, shown_in
from recvet.study.design import RANDOM, design_of, wording_of
from recvet.study.explaining import PERSONALISED, Explainer
from recvet.study.sources import Intent, Source, Sources, Taste, inventory_for, open_sources

_FOLDER = "probes"
_REPEATS = 5
_LEAST_STEADINESS = 0.5
_MOST_TITLES = 8


class Probed(NamedTuple):
    scores: dict[str, Scores]
    calls: Calls


class _CountingStore:
    def __init__(self, store: Store) -> None:
        self._store, self.calls = store, Calls()

    def answer(self, key: str) -> Answer | None:
        return self._store.answer(key)

    def save_answers(self, answers: Iterable[tuple[Call, Answer]]) -> None:
        self._store.save_answers(new := list(answers))
        self.calls.sent += len(new)


def probe(
    ratings: Ratings, participants: int, setup: Setup, reader: TextReader, out: Path
) -> Probed:
    """Answers are stored, so a second run pays only for what is new."""
    design, data = design_of(setup), load_data(setup)
    inventory = inventory_for(setup, data)
    ids = seeded_order(ratings.frame["participant"].unique().to_list(), setup.config.seed)
    own = ratings.frame.filter(ratings.frame["participant"].is_in(ids[:participants]))
    shown = [each for each in shown_in(own) if each.source in design.sources]
    tastes = _tastes(shown, inventory)
    if not tastes:
        raise InputError(
            "--probe found no pick of the config's sources whose titles are in its catalog. It "
            "needs the columns item, text, liked and disliked, as the site exports them."
        )
    if lost := len(shown) - len(tastes):
        ratings.notices.append(
            f"{lost:,} pick(s) were not probed: a title is not one catalog item."
        )

    async def measure(store: _CountingStore) -> dict[str, Scores]:
        async with open_sources(setup, design, data, inventory, store) as sources:
            prober = _Prober(sources, Explainer(sources.explainer, wording_of(setup)), reader)
            measures = {"faithfulness": prober.faithfulness, "consistency": prober.consistency}
            return {
                name: {each: await score(each, taste) for each, taste in tastes.items()}
                for name, score in measures.items()
            }

    with Store(out / _FOLDER) as store:
        try:
            counting = _CountingStore(store)
            return Probed(asyncio.run(measure(counting)), counting.calls)
        except RecvetError as error:
            raise InputError(f"Probing stopped, and the same --out resumes it: {error}") from None


def _tastes(shown: Sequence[Shown], inventory: Inventory) -> dict[Shown, Taste]:
    rows = defaultdict(list)
    for row, item in enumerate(inventory.items):
        rows[item.label].append(row)
    return {
        each: Taste(*(tuple(rows[t][0] for t in each.titles(side)) for side in Taste._fields))
        for each in shown
        if each.item in inventory.catalog
        and 0 < len(each.profile) <= _MOST_TITLES
        and all(len(rows[title]) == 1 for title in each.profile)
    }


class _Prober:
    def __init__(self, sources: Sources, explainer: Explainer, reader: TextReader) -> None:
        self._sources, self._explainer, self._reader = sources, explainer, reader
        self._row_of = sources.explainer.inventory.catalog.row_of

    async def faithfulness(self, shown: Shown, taste: Taste) -> float | None:
        """The share of the cited titles that lead to the pick. None if it cites none."""
        if not (cited := self._reader.cited(shown)):
            return None
        if shown.source == RANDOM:
            return 0.0
        causes = await self._causes(self._sources.by_name[shown.source], shown, taste)
        return None if causes is None else precision(cited, causes)

    async def consistency(self, shown: Shown, taste: Taste) -> float | None:
        told = taste if shown.explanation == PERSONALISED else None
        retold = await self._explainer.explain(self._row(shown), told, _intent(shown), repeat=1)
        return self._reader.consistency(shown, retold) if retold else None

    async def _causes(self, source: Source, shown: Shown, taste: Taste) -> list[int] | None:
        """Places in the profile. None for a pick that seldom comes again."""

        async def is_picked(told: Taste, repeat: int = 0) -> bool:
            return self._row(shown) in await source.rows(told, _intent(shown), repeat)

        again = await asyncio.gather(*(is_picked(taste, 1 + each) for each in range(_REPEATS)))
        if (steadiness := fmean(again)) < _LEAST_STEADINESS:
            return None
        profile = [*taste.liked, *taste.disliked]
        design = ShapleyDesign.exact(len(profile))
        kept = ({profile[place] for place in coalition} for coalition in design.coalitions)
        parts = (Taste(*(tuple(r for r in side if r in rows) for side in taste)) for rows in kept)
        outcomes = await asyncio.gather(*map(is_picked, parts))
        return relevant(design.values(outcomes).tolist(), design.noise(steadiness))

    def _row(self, shown: Shown) -> int:
        return self._row_of[shown.item or ""]


def _intent(shown: Shown) -> Intent:
    return "avoid" if shown.intent == "avoid" else "recommend"
