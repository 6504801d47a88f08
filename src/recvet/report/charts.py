"""Where to draw each interval. The template turns these positions into inline SVG."""

from dataclasses import dataclass
from typing import NamedTuple

from recvet.core.findings import Finding
from recvet.report.axes import Axis
from recvet.report.wording import slice_label

_MOST_ROWS = 12
_FEW_ROWS = 5


class Row(NamedTuple):
    """Positions are percentages of the axis, so that a chart fits any screen."""

    finding: Finding
    label: str
    low: float
    value: float
    high: float


@dataclass(frozen=True)
class Chart:
    metric: str
    rows: list[Row]
    omitted: int
    ticks: list[tuple[float, str]]
    accepted: tuple[float, float] | None
    """The stretch of the axis that lies within the tolerance."""


def charts(findings: list[Finding]) -> list[Chart]:
    """A chart for each metric that has intervals, keeping the order of the findings."""
    by_metric: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.low is not None:
            by_metric.setdefault(finding.metric, []).append(finding)
    return [_chart(metric, found) for metric, found in by_metric.items()]


def _chart(metric: str, findings: list[Finding]) -> Chart:
    shown = findings[: _MOST_ROWS if findings[0].verdict in ("fail", "info") else _FEW_ROWS]
    spans = [(f.low or 0.0, f.value or 0.0, f.high or 0.0) for f in shown]
    tolerance, better = shown[0].tolerance, shown[0].better
    reach = [0.0, min((tolerance or 0) * 1.5, 1), *(end for span in spans for end in span)]
    if better == "zero":
        reach += [-end for end in reach]
    axis = Axis.over(reach)
    place = axis.place
    accepted = None
    if tolerance is not None:
        ends = {"lower": (-1, tolerance), "higher": (tolerance, 1), "zero": (-tolerance, tolerance)}
        accepted = place(ends[better][0]), place(ends[better][1])
    rows = [
        Row(f, slice_label(f.slice), *map(place, span))
        for f, span in zip(shown, spans, strict=True)
    ]
    return Chart(metric, rows, len(findings) - len(shown), axis.ticks, accepted)
