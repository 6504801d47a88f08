"""Entries of lists as claims: a confidence, and whether it came true."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, product
from operator import attrgetter, countOf
from typing import Literal, TypeVar

import numpy as np
from scipy.sparse import csc_array, csr_array

from recvet.core.observations import Observation, Slot, Unit, by_unit
from recvet.metrics import uncertainty
from recvet.stats.betting import Floats, Sample, hardest_to_clear
from recvet.stats.learning import along_learned_signs

_T = TypeVar("_T")
Event = Literal["hit", "in_catalog"]
Confidences = Iterable[tuple[Unit, list[tuple[Observation, Slot, float]]]]
"""Unit by unit: as a whole they would take more memory than the answers."""

CAME_TRUE: dict[Event, Callable[[Observation, Slot], bool]] = {
    "hit": lambda answer, slot: slot.key in answer.subject.relevant,
    "in_catalog": lambda _, slot: slot.id is not None,
}


def stated(observations: Iterable[Observation]) -> Confidences:
    confidence = attrgetter("confidence")
    stating = (o for o in observations if countOf(map(confidence, o.top), None) < len(o.top))
    for answers in by_unit(stating):
        entries = [
            (answer, slot, slot.confidence)
            for answer in answers
            for slot in _distinct(answer)
            if slot.confidence is not None
        ]
        if entries:
            yield answers[0].subject.unit, entries


def by_agreement(repeated: Mapping[Unit, Sequence[Observation]]) -> Confidences:
    """An entry's confidence is the share of the other repeats that hold it too."""
    for unit, answers in repeated.items():
        counts, others = Counter(chain.from_iterable(o.ranking for o in answers)), len(answers) - 1
        yield unit, [(o, s, (counts[s.key] - 1) / others) for o in answers for s in _distinct(o)]


def _distinct(answer: Observation) -> Iterable[Slot]:
    if len(answer.ranking) == len(answer.top):
        return answer.top
    firsts = {slot.key: slot for slot in reversed(answer.top)}
    return (firsts[key] for key in answer.ranking)


@dataclass(frozen=True)
class Claims:
    """`pooled` holds the confidences and the outcomes, and `ends` where each unit's end."""

    units: list[Unit]
    ends: list[int]
    pooled: tuple[Floats, Floats]

    @classmethod
    def of(cls, confidences: Confidences, event: Event) -> "Claims":
        came_true, units, ends = CAME_TRUE[event], [], []
        chances, outcomes = array("d"), array("d")
        for unit, entries in confidences:
            if event != "hit" or entries[0][0].subject.relevant:
                chances.extend([chance for _, _, chance in entries])
                outcomes.extend([came_true(answer, slot) for answer, slot, _ in entries])
                units.append(unit)
                ends.append(len(chances))
        return cls(units, ends, (np.asarray(chances), np.asarray(outcomes)))

    def __len__(self) -> int:
        return len(self.units)

    def brier(self) -> Sample:
        return Sample.of(dict(zip(self.units, self._each(uncertainty.brier), strict=True)))

    def ece(self) -> Sample:
        """Each bin's residual, signed as its mean is. Chance alone puts this above zero."""
        return self._sample(self._residuals @ np.sign(self._residuals.sum(axis=0)))

    def proven_ece(self) -> Sample:
        """With signs from earlier units only, which bounds ECE from below."""
        return self._sample(along_learned_signs(csr_array(self._residuals)))

    def ece_hardest_to_clear(self, tolerance: float) -> Sample:
        """ECE is the largest mean over all ways to sign the bins, so a pass must clear them all."""
        used = self._residuals[:, self._residuals.any(axis=0)]
        signs = np.array(list(product((1.0, -1.0), repeat=used.shape[1]))).T
        scores = (used @ signs).clip(-1, 1)
        hardest = scores[:, hardest_to_clear(csc_array(scores), tolerance)[0]]
        return self._sample(hardest if hardest.mean() >= 0 else -hardest)

    @cached_property
    def _residuals(self) -> Floats:
        return np.array(list(self._each(uncertainty.residuals)))

    def _each(self, formula: Callable[[Floats, Floats], _T]) -> Iterator[_T]:
        confidences, outcomes = self.pooled
        return (formula(confidences[a:b], outcomes[a:b]) for a, b in pairwise([0, *self.ends]))

    def _sample(self, scores: Floats) -> Sample:
        return Sample.of(dict(zip(self.units, scores, strict=True)), floor=-1)
