"""Guessing a person's attribute from a bag of items and categories, by naive Bayes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_FOLDS = 5
# Most items are seen once or twice. Taken at face value, they would drown the categories.
_PRIOR_COUNT = 4


class Case(NamedTuple):
    value: str
    features: Sequence[str]


class NaiveBayes:
    """All values are equally likely beforehand, as befits balanced accuracy."""

    def __init__(self, cases: Iterable[Case] = ()) -> None:
        self._by_value: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._overall: Counter[str] = Counter()
        self._sizes: Counter[str] = Counter()
        self.learn(cases)

    def learn(self, cases: Iterable[Case]) -> None:
        for value, features in cases:
            self._by_value[value].update(features)
            self._overall.update(features)
            self._sizes[value] += len(features)

    def support(self, value: str, features: Sequence[str]) -> float:
        """Σ ln(how often the value had a feature / how often chance would have it)."""
        seen, share = self._by_value[value], self._sizes[value] / max(self._sizes.total(), 1)
        return sum(
            math.log((seen[name] + _PRIOR_COUNT) / (self._overall[name] * share + _PRIOR_COUNT))
            for name in features
        )

    def credit(self, case: Case, rival: str) -> float:
        """1 if it prefers the case's true value to the rival, ½ for a tie, and else 0."""
        lead = round(
            self.support(case.value, case.features) - self.support(rival, case.features), 9
        )
        return (lead > 0) + (lead == 0) / 2


def unlike_pairs(cases: Sequence[Case]) -> Iterator[tuple[int, int]]:
    """Disjoint pairs of cases whose values differ. Later cases never change a pair."""
    waiting: list[int] = []
    for index, case in enumerate(cases):
        if waiting and cases[waiting[0]].value != case.value:
            yield waiting.pop(0), index
        else:
            waiting.append(index)


def advantages(cases: Sequence[Case]) -> dict[tuple[int, int], float]:
    """For each pair: the accuracy of choosing between its two values for both cases, less ½.

    Chance scores 0 however many values there are, and however unequal their groups. The
    classifier knows the earlier pairs only, so that each score is new evidence.
    """
    classifier, scores = NaiveBayes(), {}
    for pair in unlike_pairs(cases):
        one, other = (cases[index] for index in pair)
        credits = classifier.credit(one, other.value) + classifier.credit(other, one.value)
        scores[pair] = credits / 2 - 0.5
        classifier.learn([one, other])
    return scores


def cross_validated(cases: Sequence[Case]) -> list[str]:
    """Each case's guess, by a classifier that knows the other folds. They are stratified."""
    values = sorted({case.value for case in cases})
    by_value = sorted(range(len(cases)), key=lambda index: cases[index].value)
    fold_of = {index: place % _FOLDS for place, index in enumerate(by_value)}
    classifiers = [
        NaiveBayes(case for index, case in enumerate(cases) if fold_of[index] != fold)
        for fold in range(_FOLDS)
    ]
    return [
        max(values, key=lambda value: classifiers[fold_of[index]].support(value, case.features))
        for index, case in enumerate(cases)
    ]
