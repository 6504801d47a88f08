"""Where to draw accuracy against another check. The template turns this into inline SVG."""

from typing import NamedTuple

from recvet.comparison.leaderboard.results import Board, Column, Row, Score
from recvet.comparison.outcomes import ACCURACY
from recvet.report.axes import Axis
from recvet.report.fronts import spread

_LINE_HEIGHT = 15
_LEAST_HEIGHT = 210


class Span(NamedTuple):
    """An estimate and its interval, in percent from the top left."""

    low: float
    value: float
    high: float


class Dot(NamedTuple):
    """Names stand in the right margin, at the height `label`, since dots often coincide."""

    row: Row
    x: Span
    y: Span
    label: float
    is_doubtful: bool


class Chart(NamedTuple):
    x: Column
    y: Column
    height: int
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    dots: list[Dot]
    front: list[Dot]


def charts(board: Board) -> list[Chart]:
    if (accuracy := board.column(ACCURACY)) is None:
        return []
    found = (_chart(board, column, accuracy) for column in board.columns if column is not accuracy)
    return [chart for chart in found if chart]


def _chart(board: Board, x: Column, y: Column) -> Chart | None:
    rows = [r for r in board.rows if None not in (r.scores[x.check].value, r.scores[y.check].value)]
    if len(rows) < 2:
        return None
    rows.sort(key=lambda row: -(row.scores[y.check].value or 0))
    xs, ys = ([_span(row.scores[axis.check]) for row in rows] for axis in (x, y))
    x_axis, y_axis = (Axis.over([end for span in spans for end in span]) for spans in (xs, ys))
    across = [Span(*map(x_axis.place, span)) for span in xs]
    down = [Span(*(round(100 - y_axis.place(end), 2) for end in span)) for span in ys]
    height = max(_LEAST_HEIGHT, _LINE_HEIGHT * len(rows))
    labels = spread([span.value for span in down], 100 * _LINE_HEIGHT / height)
    doubts = [any(row.scores[axis.check].doubt for axis in (x, y)) for row in rows]
    dots = {dot.row.target: dot for dot in map(Dot, rows, across, down, labels, doubts)}
    y_ticks = [(round(100 - place, 2), text) for place, text in y_axis.ticks]
    return Chart(x, y, height, x_axis.ticks, y_ticks, [*dots.values()], [dots[n] for n in x.front])


def _span(score: Score) -> Span:
    value = score.value or 0.0
    low, high = (value if end is None else end for end in (score.low, score.high))
    return Span(low, value, high)
