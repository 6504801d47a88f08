"""A check's verdict on a log, and its charts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from recvet.core.findings import CheckResult, Finding, Plot, Series, worst_first
from recvet.serve.monitoring.judging import WHOLE_LOG, WINDOW, Course
from recvet.serve.monitoring.metrics import METRICS, Settings
from recvet.serve.monitoring.windows import Windows

_MOST_LINES = 6
_FEWEST_TO_SUSPECT = 20


def summarise(courses: Sequence[Course], findings: Sequence[Finding]) -> CheckResult:
    """A window can fail a check, or cast doubt on it. One with few users does not hold it open."""
    deciding = worst_first(
        finding
        for finding in findings
        if finding.slice[WINDOW] == WHOLE_LOG
        or finding.verdict == "fail"
        or (finding.open_because == "suspected" and finding.n >= _FEWEST_TO_SUSPECT)
    )
    suspected = (finding for finding in deciding if finding.open_because == "suspected")
    lead = deciding[0] if deciding[0].verdict == "fail" else next(suspected, deciding[0])
    summary = lead.summary
    if lead.open_because == "suspected":
        summary = f"Suspected, not proven: {summary}"
    elif lead.verdict == "pass" and deciding[1:]:
        summary = f"All {len(deciding)} findings on the whole log are within tolerance."
    rows = {(row.arm, row.id): row for course in courses for row in course.stretches[0].rows}
    return CheckResult(
        verdict=lead.verdict,
        subjects=len({row.unit for row in rows.values()}),
        summary=summary,
        reason=lead.reason,
        outcomes=dict(sorted(Counter(row.outcome for row in rows.values()).items())),
    )


def plots(
    courses: Sequence[Course], settings: Settings, windows: Windows, first: int
) -> Iterator[Plot]:
    """One for each metric, with the lines that are furthest from zero."""
    by_metric: dict[str, list[Series]] = {}
    for measure, (_, *stretches) in sorted(courses, key=lambda c: -abs(c.stretches[0].sample.mean)):
        points = [(windows.place(start or 0, first), sample.mean) for start, _, sample in stretches]
        if points:
            name = " · ".join(name for key, name in measure.slice.items() if key != "a")
            by_metric.setdefault(measure.metric, []).append(
                Series(name=name or "all", points=points)
            )
    for metric, lines in by_metric.items():
        end, tolerance = max(line.points[-1][0] for line in lines), settings.tolerance_of(metric)
        limits = [tolerance, -tolerance] if METRICS[metric].better == "zero" else [tolerance]
        guides = [
            Series(name=f"tolerance {y:g}", points=[(0, y), (end, y)], mark="guide") for y in limits
        ]
        series = [*lines[:_MOST_LINES], *guides]
        yield Plot(title=f"{metric}, by {windows}", x=windows.axis(first), y=metric, series=series)
