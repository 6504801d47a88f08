"""Where to draw a plot's lines and dots. The template turns these positions into inline SVG."""

from typing import NamedTuple

from recvet.core.findings import Plot, Region, Series
from recvet.report.axes import Axis

_COLOURS = 6


class Trace(NamedTuple):
    """Points are percentages from the top left."""

    series: Series
    style: str
    points: list[tuple[float, float]]


class Box(NamedTuple):
    """A region, in percentages from the top left."""

    name: str
    left: float
    top: float
    width: float
    height: float


class Drawing(NamedTuple):
    plot: Plot
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    traces: list[Trace]
    boxes: list[Box]


def draw(plot: Plot) -> Drawing:
    points = [point for series in plot.series for point in series.points]
    corners = [corner for region in plot.regions for corner in zip(region.x, region.y, strict=True)]
    xs, ys = zip(*points, *corners, strict=True)
    x_axis, y_axis = Axis.over([0, *xs]), Axis.over([0, *ys])
    measured = [series.name for series in plot.series if series.mark != "guide"]
    traces = [
        Trace(
            series,
            "guide" if series.mark == "guide" else f"c{measured.index(series.name) % _COLOURS}",
            [(x_axis.place(x), y_axis.from_top(y)) for x, y in series.points],
        )
        for series in plot.series
    ]
    boxes = [_box(region, x_axis, y_axis) for region in plot.regions]
    return Drawing(plot, x_axis.ticks, y_axis.ticks_from_top, traces, boxes)


def _box(region: Region, x_axis: Axis, y_axis: Axis) -> Box:
    (left, right), (bottom, top) = map(x_axis.place, region.x), map(y_axis.place, region.y)
    return Box(region.name, left, *(round(n, 2) for n in (100 - top, right - left, top - bottom)))
