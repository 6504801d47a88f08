"""A model's lists for the users whose latest items an audit holds out."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from recvet.config.loading import Setup
from recvet.core.messages import Answer, Request
from recvet.core.observations import Subject
from recvet.data.dataset import Dataset
from recvet.data.subjects import Population
from recvet.metrics.exposure import popularity_rank
from recvet.metrics.ranking import ndcg
from recvet.stats.betting import Floats, Sample, lower_bound, upper_bound

_ONE_SIDE = 0.025


class Gain(NamedTuple):
    """A mean over users, with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:+.3f} [{self.low:+.3f}, {self.high:+.3f}]"


@dataclass(frozen=True)
class Marks:
    """One for each user. A `popularity` of 0.5 is that of the items which users really pick."""

    ndcg: Floats
    popularity: Floats
    lists: list[list[str]]
    seconds: float
    """For one list."""

    @property
    def distinct_items(self) -> int:
        return len({item for items in self.lists for item in items})


def gain(before: Floats, after: Floats) -> Gain:
    """Paired by user."""
    sample = Sample(after - before, -1, 1)
    return Gain(sample.mean, lower_bound(sample, _ONE_SIDE), upper_bound(sample, _ONE_SIDE))


class Exam:
    """The split and the order of users are those of an audit with the same config."""

    def __init__(self, setup: Setup, data: Dataset) -> None:
        self._population = Population(data, setup.config, setup.pack, str)
        self.training = replace(data, interactions=self._population.known_events())
        self.held_out = self._population.held_out_events()

    def subjects(self, count: int) -> list[Subject]:
        chosen = self._population.subjects(count, ("tested",)) if count else []
        return [subject for subject in chosen if not subject.replica]

    def marks(self, answer: Callable[[Request], Answer], subjects: Sequence[Subject]) -> Marks:
        started = time.perf_counter()
        lists = [[str(item.id) for item in answer(s.request).items or ()] for s in subjects]
        seconds = (time.perf_counter() - started) / len(subjects)
        catalog = self._population.catalog
        assert catalog is not None
        ranks = popularity_rank(catalog.frame["popularity"].to_numpy().astype(np.float64))
        rank_of = dict(zip(catalog.frame["id"], ranks, strict=True))
        gains = [ndcg(own, s.relevant, s.request.k) for own, s in zip(lists, subjects, strict=True)]
        popularity = [sum(rank_of.get(i, 0) for i in own) / max(len(own), 1) for own in lists]
        return Marks(np.array(gains), np.array(popularity), lists, seconds)
