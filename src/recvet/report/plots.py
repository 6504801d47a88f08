"""Where to draw a plot's lines and dots. The template turns these positions into inline SVG."""

from typing import NamedTuple

from recvet.core.findings import Plot, Series
from recvet.report.axes import Axis

_COLOURS = 6


class Trace(NamedTuple):
    """Points are percentages from the top left."""

    series: Series
    style: str
    points: list[tuple[float, float]]


class Drawing(NamedTuple):
    plot: Plot
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    traces: list[Trace]


def draw(plot: Plot) -> Drawing:
    xs, ys = zip(*(point for series in plot.series for point in series.points), strict=True)
    x_axis, y_axis = Axis.over([0, *xs]), Axis.over([0, *ys])
    measured = [series.name for series in plot.series if series.mark != "guide"]
    traces = [
        Trace(
            series,
            "guide" if series.mark == "guide" else f"c{measured.index(series.name) % _COLOURS}",
            [(x_axis.place(x), round(100 - y_axis.place(y), 2)) for x, y in series.points],
        )
        for series in plot.series
    ]
    y_ticks = [(round(100 - place, 2), text) for place, text in y_axis.ticks]
    return Drawing(plot, x_axis.ticks, y_ticks, traces)
