"""Entries of lists as claims: a confidence, and whether it came true."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Literal

import numpy as np
from scipy.sparse import csc_array, csr_array

from recvet.core.observations import Observation, Slot, Unit
from recvet.metrics import uncertainty
from recvet.stats.betting import Floats, Sample, hardest_to_clear
from recvet.stats.learning import along_learned_signs

Event = Literal["hit", "in_catalog"]
Confidences = dict[Unit, list[tuple[Observation, Slot, float]]]

CAME_TRUE: dict[Event, Callable[[Observation, Slot], bool]] = {
    "hit": lambda answer, slot: slot.key in answer.subject.relevant,
    "in_catalog": lambda _, slot: slot.id is not None,
}


def stated(observations: Iterable[Observation]) -> Confidences:
    found: Confidences = {}
    for answer in observations:
        for slot in _distinct(answer):
            if slot.confidence is not None:
                found.setdefault(answer.subject.unit, []).append((answer, slot, slot.confidence))
    return found


def by_agreement(repeated: Mapping[Unit, Sequence[Observation]]) -> Confidences:
    """An entry's confidence is the share of the other repeats that hold it too."""
    return {
        unit: [
            (answer, slot, (sum(slot.key in o.ranking for o in answers) - 1) / (len(answers) - 1))
            for answer in answers
            for slot in _distinct(answer)
        ]
        for unit, answers in repeated.items()
    }


def _distinct(answer: Observation) -> Iterator[Slot]:
    firsts = {slot.key: slot for slot in reversed(answer.top)}
    return (firsts[key] for key in answer.ranking)


@dataclass(frozen=True)
class Claims:
    """For each unit, a row of confidences above a row of outcomes."""

    by_unit: dict[Unit, Floats]

    @classmethod
    def of(cls, confidences: Confidences, event: Event) -> "Claims":
        came_true = CAME_TRUE[event]
        return cls(
            {
                unit: np.array([(c, came_true(answer, slot)) for answer, slot, c in entries]).T
                for unit, entries in confidences.items()
                if event != "hit" or entries[0][0].subject.relevant
            }
        )

    def __len__(self) -> int:
        return len(self.by_unit)

    @cached_property
    def pooled(self) -> tuple[Floats, Floats]:
        confidences, outcomes = np.hstack(list(self.by_unit.values()))
        return confidences, outcomes

    def brier(self) -> Sample:
        return Sample.of({unit: uncertainty.brier(*rows) for unit, rows in self.by_unit.items()})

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
        return np.array([uncertainty.residuals(*rows) for rows in self.by_unit.values()])

    def _sample(self, scores: Floats) -> Sample:
        return Sample.of(dict(zip(self.by_unit, scores, strict=True)), floor=-1)
