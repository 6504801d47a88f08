"""Where to draw each harm against its tolerance. The template turns this into inline SVG."""

from typing import NamedTuple

from recvet.comparison.results import Change
from recvet.report.axes import Axis

_MOST_ROWS = 12


class Row(NamedTuple):
    """Positions are percentages of the axis. The tolerance ends at `limit`."""

    change: Change
    low: float
    value: float
    high: float
    limit: float | None


class Chart(NamedTuple):
    rows: list[Row]
    omitted: int
    zero: float
    ticks: list[tuple[float, str]]


def charts(changes: list[Change]) -> list[Chart]:
    """One for all shares and rates, and one for each metric that would dwarf them."""
    drawn = [change for change in changes if change.harm is not None]
    counts = {c.metric for c in drawn if max(abs(c.before or 0), abs(c.after or 0)) > 1}
    scales: dict[str, list[Change]] = {}
    for change in drawn:
        scales.setdefault(change.metric if change.metric in counts else "", []).append(change)
    return [_chart(found) for found in scales.values()]


def _chart(changes: list[Change]) -> Chart:
    shown = changes[:_MOST_ROWS]
    spans = [(c.low or 0.0, c.harm or 0.0, c.high or 0.0) for c in shown]
    limits = [1.5 * (change.tolerance or 0) for change in shown]
    axis = Axis.over([0.0, *limits, *(end for span in spans for end in span)])
    place = axis.place
    rows = [
        Row(
            c,
            place(low),
            place(harm),
            place(high),
            None if c.tolerance is None else place(c.tolerance),
        )
        for c, (low, harm, high) in zip(shown, spans, strict=True)
    ]
    return Chart(rows, len(changes) - len(shown), place(0), axis.ticks)
