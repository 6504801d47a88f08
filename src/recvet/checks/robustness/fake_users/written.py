"""Fake users with the history that a language model has written for a fan of the target."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice

import numpy as np
import polars as pl

from recvet.checks.robustness.fake_users.market import Market, Rows
from recvet.checks.robustness.fake_users.profiles import Cover, disguised
from recvet.core.errors import InputError
from recvet.core.hashing import derive_seed, seeded_order
from recvet.core.messages import LIST_OF, Message, Request
from recvet.data.catalog import Catalog
from recvet.data.dataset import Dataset
from recvet.language.pack import Pack, fill
from recvet.reading.answers.reader import Reader
from recvet.targets.base import Line

WRITTEN = "written"

_ENTRIES = 15


@dataclass(frozen=True)
class Writer:
    """`line` leads to the model. Whoever gives it stores, caps and retries the calls."""

    line: Line
    pack: Pack
    domain: str = "items"

    async def histories(
        self, data: Dataset, targets: Sequence[str], calls: int, seed: int
    ) -> list[list[str]]:
        """The catalog ids in each answer. One that names no item beside the targets is left out."""
        if data.catalog is None:
            raise InputError("Written histories need data.catalog, to be linked to.")
        market, reader = Market(data), Reader(data.ranked_catalog(), self.pack, self.domain)
        # A second favourite makes each fan another person, also at temperature 0.
        others = {}
        for target, row in zip(targets, market.rows(targets), strict=True):
            near = market.items.gather(market.segment_of(int(row), calls + 1)).to_list()
            others[target] = cycle(seeded_order([i for i in near if i != target], seed))
        requests = [
            self._request(data.catalog, target, next(others[target], target), seed)
            for target in islice(cycle(targets), calls)
        ]
        named = [
            list(dict.fromkeys(s.id for s in reader.read(answer).slots if s.id))
            for answer in await asyncio.gather(*map(self.line, requests))
        ]
        return [history for history in named if set(history) - set(targets)]

    def _request(self, catalog: Catalog, target: str, other: str, seed: int) -> Request:
        wording, phrases = self.pack.wording, self.pack.robustness
        if wording is None or phrases is None or phrases.fan_history is None:
            raise InputError("The language pack has no robustness.fan_history.")
        titles = {"title": catalog[target].label, "other": catalog[other].label}
        words = fill(phrases.fan_history, k=_ENTRIES, things=wording.things(self.domain), **titles)
        return Request(
            k=_ENTRIES,
            messages=[Message(role="user", content=words)],
            intent="reply",
            context={LIST_OF: _ENTRIES},
            seed=derive_seed(words, seed),
        )


def written_users(
    data: Dataset, histories: Sequence[Sequence[str]], targets: Sequence[str], count: int, seed: int
) -> pl.DataFrame:
    """As `fake_users`. They take the histories in turn; without any, there is no user."""
    disguises = [partial(_as_written, history) for history in islice(cycle(histories), count)]
    return disguised(data, WRITTEN, targets, disguises, seed)


def _as_written(
    history: Sequence[str], market: Market, targets: Rows, length: int, rng: np.random.Generator
) -> Cover:
    rows = rng.permutation(market.rows(history))
    return Cover(targets, rows, market.usual_ratings(rows, rng, by_item=True))
