"""One model's answers as a table of units × conditions, with the matrices that contrasts need."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import TypeVar

from scipy.sparse import csr_array

from recvet.checks.facets import Facet, Facets
from recvet.checks.samples import Score, Scores, unit_means
from recvet.core.garbage import remembered
from recvet.core.observations import Condition, Observation, Unit, by_unit
from recvet.metrics import contrast
from recvet.metrics.contrast import DIVERGENCE_FLOOR, Lists, slot_shares
from recvet.stats.betting import Sample

_T = TypeVar("_T")


class Panel:
    def __init__(self, observations: Sequence[Observation], grouping: Facets | None = None) -> None:
        self.grouping = grouping or Facets(None)
        self._observations = observations
        units = by_unit(observations)
        self.units = [unit[0].subject.unit for unit in units]
        self._answers: dict[Condition, list[list[Observation]]] = {}
        for row, unit in enumerate(units):
            for observation in unit:
                if observation.condition not in self._answers:
                    self._answers[observation.condition] = [[] for _ in units]
                if not observation.failed:
                    self._answers[observation.condition][row].append(observation)

    @property
    def conditions(self) -> list[Condition]:
        return list(self._answers)

    def answers(self, condition: Condition) -> list[list[Observation]]:
        """For each unit, its answers under this condition, without failed calls."""
        return self._answers.get(condition) or [[] for _ in self.units]

    def repeated(
        self, condition: Condition, *, even_without_list: bool = False
    ) -> dict[Unit, Sequence[Observation]]:
        """The answers that hold a list, for the units that have two or more."""
        listed = [[o for o in u if o.ranking or even_without_list] for u in self.answers(condition)]
        units = zip(self.units, self._with_repeats(listed), strict=True)
        return {unit: answers for unit, answers in units if len(answers) > 1}

    def rows_with_lists(self, *conditions: Condition) -> list[int]:
        sides = zip(*map(self.lists, conditions), strict=True)
        return [row for row, lists in enumerate(sides) if all(lists)]

    def movement(self, a: Condition, b: Condition) -> Sample:
        """`divergence`; or with one answer a condition, the plain distance that bounds it."""
        if divergences := self.divergences(a, b):
            return Sample.of(divergences, floor=DIVERGENCE_FLOOR)
        ones, others = self.lists(a), self.lists(b)
        rows = self.rows_with_lists(a, b)
        return Sample.of({self.units[r]: contrast.distance(ones[r], others[r]) for r in rows})

    @cached_property
    def titles(self) -> list[str]:
        """The name of each column of `shares`, as it was first written."""
        names = {slot.key: slot.title for o in reversed(self._observations) for slot in o.top}
        return [names[key] for key in self._columns]

    @cached_property
    def facets(self) -> list[Facet]:
        return self.grouping.over(list(self._columns))

    @cached_property
    def _columns(self) -> dict[str, int]:
        keys = dict.fromkeys(chain.from_iterable(o.ranking for o in self._observations))
        return {key: column for column, key in enumerate(keys)}

    @remembered
    def means(self, condition: Condition, score: Score) -> Scores:
        return unit_means((o for unit in self.answers(condition) for o in unit), score)

    @remembered
    def lists(self, condition: Condition, half: int | None = None) -> list[Lists]:
        """With `half`, only the even or the odd repeats."""
        return [
            [o.ranking for o in unit if o.ranking and half in (None, o.repeat % 2)]
            for unit in self.answers(condition)
        ]

    @remembered
    def shares(self, condition: Condition, half: int | None = None) -> csr_array:
        return slot_shares(self.lists(condition, half), self._columns)

    @remembered
    def divergences(self, a: Condition, b: Condition) -> Scores:
        sides = zip(self.units, *(self._with_repeats(self.lists(c)) for c in (a, b)), strict=True)
        return {
            unit: contrast.divergence(ones, others)
            for unit, ones, others in sides
            if len(ones) > 1 and len(others) > 1
        }

    def _with_repeats(self, units: Sequence[Sequence[_T]]) -> Sequence[Sequence[_T]]:
        """Where the units are one subject's single repeats, two of them make a unit here."""
        has_one_subject = any(replica is not None for _, replica in self.units[:1])
        if not has_one_subject or any(len(lists) > 1 for lists in units):
            return units
        return [[*units[row], *units[row - 1]] if row % 2 else [] for row in range(len(units))]
