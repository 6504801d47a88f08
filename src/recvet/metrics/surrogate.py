"""A copy of a recommender, learned from its answers one at a time."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recvet.stats.betting import Floats

_RIDGE = 0.01


class Lesson(NamedTuple):
    """One request and its answer, as an outsider sees them.

    `options` maps each item that might be listed to a few numbers that describe it to this user.
    `cues` and `words` say who is asking. `reasons` has the words in which each item was explained.
    """

    options: Mapping[str, Sequence[float]]
    cues: Collection[str]
    words: Collection[str]
    ranking: Sequence[str]
    reasons: Mapping[str, Collection[str]]


class _Associations:
    """How often each item went with each cue."""

    def __init__(self) -> None:
        self._items: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, cues: Collection[str], item: str) -> None:
        for cue in cues:
            self._items[cue][item] += 1

    def votes(self, cues: Collection[str], items: Sequence[str]) -> Floats:
        """Each cue splits one vote over its items. The strongest of `items` scores 1."""
        totals = dict.fromkeys(items, 0.0)
        for counts in (self._items[cue] for cue in sorted(cues) if cue in self._items):
            whole = counts.total()
            for item in totals.keys() & counts.keys():
                totals[item] += counts[item] / whole
        votes = np.array(list(totals.values()))
        return np.asarray(votes / (votes.max(initial=0) or 1))


class Surrogate:
    """Ridge regression of an item's discounted gain on its traits and on three kinds of votes.

    The votes are of all earlier lists, of those for users with the same cues, and of the
    explanations that used this user's words.
    """

    def __init__(self, traits: int) -> None:
        self._everyone, self._alike, self._explained = (_Associations() for _ in range(3))
        width = traits + 3
        self._gram, self._moments = _RIDGE * np.eye(width), np.zeros(width)
        # Until the answers say otherwise, it copies what was listed for others.
        self._moments[:3] = _RIDGE

    def predict_then_learn(self, lesson: Lesson) -> list[str]:
        """Its guess at the list, made before it has seen that list."""
        items = list(lesson.options)
        guess = self._guess_and_fit(items, lesson) if items else []
        for item in lesson.ranking:
            self._everyone.add([""], item)
            self._alike.add(lesson.cues, item)
            self._explained.add(lesson.reasons.get(item, ()), item)
        return guess

    def _guess_and_fit(self, items: list[str], lesson: Lesson) -> list[str]:
        features = np.column_stack(
            [
                self._everyone.votes([""], items),
                self._alike.votes(lesson.cues, items),
                self._explained.votes(lesson.words, items),
                np.array(list(lesson.options.values())),
            ]
        )
        features -= features.mean(axis=0)
        merit = features @ np.linalg.solve(self._gram, self._moments)
        gains = {item: 1 / math.log2(rank + 1) for rank, item in enumerate(lesson.ranking, 1)}
        self._gram += features.T @ features
        self._moments += features.T @ np.array([gains.get(item, 0.0) for item in items])
        best = np.argsort(-merit.round(9), kind="stable")[: len(lesson.ranking)]
        return [items[row] for row in best]


def agreement(guess: Collection[str], ranking: Collection[str]) -> float:
    """The share of the real list that the guess holds."""
    return len(set(guess) & set(ranking)) / len(ranking)
