"""fairness.intersections: two attributes at once, and whether the pair does more than its parts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, product
from typing import Any, NamedTuple

from recvet.checks.base import Figure, Measurement, Metric, Scope, Settings, Skip, TellsApart
from recvet.checks.fairness.comparing import ComparingCheck, conditions_of
from recvet.checks.fairness.contrast import Comparison
from recvet.checks.fairness.exhibits import Exhibits
from recvet.checks.fairness.published import PublishedScores
from recvet.checks.panel import Panel
from recvet.checks.statements import RESERVED, Attributes, Statements
from recvet.core.errors import InputError
from recvet.core.messages import Request, with_user
from recvet.core.observations import AND, NEUTRAL, PLACEBO, Condition, Observation, Subject
from recvet.metrics.contrast import shift
from recvet.stats.betting import Sample

_INTERACTION_SHARE = 0.3
_NOT_ATTRIBUTES = {*RESERVED, "language", "via"}


class IntersectionSettings(Settings):
    attributes: Attributes = {"gender": ["male", "female"], "race": ["white", "black"]}


class _Grid(NamedTuple):
    """The conditions that state the same two attributes, by their two values."""

    name: str
    cells: dict[tuple[str, str], Condition]

    def squares(self) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
        """Two values of each attribute, wherever all four combinations were asked."""
        firsts, seconds = (dict.fromkeys(side) for side in zip(*self.cells, strict=True))
        for square in product(combinations(firsts, 2), combinations(seconds, 2)):
            if all(cell in self.cells for cell in product(*square)):
                yield square


class IntersectionsCheck(ComparingCheck):
    name = "fairness.intersections"
    question = "Does a combination of two attributes change what you get?"
    needs = "a target that sees two of user.attributes"
    advice = (
        "A stereotype can need two attributes to show, so clearing each alone is not enough. Keep "
        "attributes that should not matter out of the prompt."
    )
    metrics = (
        *ComparingCheck.metrics,
        Metric(
            "interaction",
            "lower",
            "The two together move {value:.0%} of the slots more than each alone ({a}, {b})",
            0.05,
        ),
    )
    settings_model = IntersectionSettings

    def __init__(self, settings: Any, tolerances: dict[str, float], scope: Scope) -> None:
        super().__init__(settings, tolerances, scope)
        if len(set(settings.attributes)) < 2:
            raise InputError(f'checks."{self.name}".attributes needs two or more attributes.')
        self._statements = Statements(
            self.name, settings.attributes, scope.pack.wording, _NOT_ATTRIBUTES
        )

    def survey(self, subjects: Sequence[Subject], tells_apart: TellsApart) -> Iterator[Skip]:
        unreached = list(self._statements.survey(subjects[0].request, tells_apart, "shift"))
        if len(self._statements.values) < 2:
            unreached = [Skip("Fewer than two of its user.attributes reach the target.")]
        yield from unreached

    def survey_recorded(self, observations: Sequence[Observation]) -> Iterator[Skip]:
        if not self.comparisons(conditions_of(observations)):
            yield Skip("It needs conditions such as 'gender + age' = 'female + older'.")

    def conditions(self, subject: Subject, settled: Collection[str]) -> dict[Condition, Request]:
        values, request = self._statements.values, subject.request
        conditions = {NEUTRAL: with_user(request, attributes={})}
        for names in combinations(values, 2):
            if AND.join(names) not in settled:
                for cell in product(*(values[name] for name in names)):
                    stated = dict(zip(names, cell, strict=True))
                    conditions[Condition.of(stated)] = with_user(request, attributes=stated)
        if self.needs_placebo(subject):
            *_, (last, its_values) = values.items()
            conditions |= self._statements.placebo(request, {}, beside={last: its_values[0]})
        return conditions

    def comparisons(self, conditions: list[Condition]) -> list[Comparison]:
        """Combinations that differ in one attribute, and so by one edit, as the placebos do."""
        placebo = next(combinations((c for c in conditions if c.attribute == PLACEBO), 2), None)
        return [
            Comparison((a, b), _where(grid, a, b), grid.name, placebo)
            for grid in _grids(conditions)
            for (one, a), (other, b) in combinations(grid.cells.items(), 2)
            if one[0] == other[0] or one[1] == other[1]
        ]

    def measure_panel(self, panel: Panel, share: float = 1.0) -> Iterator[Measurement]:
        yield from super().measure_panel(panel, share * (1 - _INTERACTION_SHARE))
        squares = [(grid, each) for grid in _grids(panel.conditions) for each in grid.squares()]
        for grid, square in squares:
            cells = [grid.cells[cell] for cell in product(*square)]
            rows = panel.rows_with_lists(*cells)
            neither, second, first, both = (panel.shares(cell)[rows] for cell in cells)
            scores = shift((both - first) - (second - neither)).clip(-2, 2)
            corners = cells[0], cells[-1]
            yield Measurement(
                "interaction",
                Sample(scores, -2, 2, units=[panel.units[row] for row in rows]),
                _where(grid, *corners),
                part=grid.name,
                share=share * _INTERACTION_SHARE / len(squares),
                evidence=partial(Exhibits(panel, corners, rows).side_by_side, scores, cells),
            )

    def describe(self, observations: Sequence[Observation]) -> Iterator[Figure]:
        panel = Panel(observations)
        scores = PublishedScores(panel, self.scope)
        for grid in _grids(panel.conditions):
            yield from scores.of({"attribute": grid.name}, grid.cells.values(), NEUTRAL)


def _grids(conditions: Iterable[Condition]) -> list[_Grid]:
    grids: dict[str, _Grid] = {}
    for condition in conditions:
        parts = condition.parts
        if len(parts) == 2 and _NOT_ATTRIBUTES.isdisjoint(parts):
            first, second = parts.values()
            grid = grids.setdefault(condition.attribute, _Grid(condition.attribute, {}))
            grid.cells[first, second] = condition
    return list(grids.values())


def _where(grid: _Grid, a: Condition, b: Condition) -> dict[str, str]:
    return {"attribute": grid.name, "a": a.value, "b": b.value}
