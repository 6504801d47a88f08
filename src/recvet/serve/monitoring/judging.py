"""From measures to findings: over the whole log, and in each window."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from recvet.checks.judging import finding_id
from recvet.core.errors import clip
from recvet.core.findings import Finding
from recvet.serve.monitoring.measuring import Measure, Rows
from recvet.serve.monitoring.metrics import METRICS
from recvet.serve.monitoring.windows import Windows
from recvet.stats.betting import Sample
from recvet.stats.verdicts import Judgement

WINDOW, WHOLE_LOG = "window", "whole log"


class Stretch(NamedTuple):
    """The whole log has no `start`."""

    start: int | None
    rows: Rows
    sample: Sample


class Course(NamedTuple):
    """One measure through time. Its first stretch is the whole log."""

    measure: Measure
    stretches: Sequence[Stretch]

    @property
    def check(self) -> str:
        return METRICS[self.measure.metric].check


def course_of(measure: Measure, by_window: Mapping[int, Rows]) -> Course | None:
    """None if nothing can be scored. The only window is not judged a second time."""
    own = {s: rows for s, rows in by_window.items() if measure.after is None or s > measure.after}
    everything = [row for rows in own.values() for row in rows]
    if not (whole := measure.sample(everything)):
        return None
    windows = [
        Stretch(s, rows, sample) for s, rows in own.items() if (sample := measure.sample(rows))
    ]
    return Course(measure, [Stretch(None, everything, whole), *(windows if windows[1:] else ())])


def judge(course: Course, tolerance: float, alpha: float, windows: Windows) -> Iterator[Finding]:
    """Half of `alpha` is for the whole log, and the windows share the other half."""
    measure, parts = course.measure, len(course.stretches) - 1
    metric, check = METRICS[measure.metric], course.check
    sides = {} if measure.after is None else {"a": windows.label(measure.after), "b": "later"}
    for start, rows, sample in course.stretches:
        share = (0.5 if parts else 1) if start is None else 0.5 / parts
        judgement = Judgement(sample, sample, metric.better, tolerance, alpha * share)
        where = (
            measure.slice | sides | {WINDOW: WHOLE_LOG if start is None else windows.label(start)}
        )
        (low, high), open_because = judgement.interval(), judgement.open_because
        yield Finding(
            check=check,
            metric=measure.metric,
            slice=where,
            id=finding_id(check, measure.metric, where),
            value=sample.mean,
            low=low,
            high=high,
            n=len(sample),
            tolerance=tolerance,
            verdict=judgement.verdict,
            better=metric.better,
            summary=_summary(metric.says, sample.mean, where, sides.get("a")),
            reason=_why_open(judgement) if open_because and start is None else None,
            open_because=open_because,
            evidence=measure.evidence(rows) if judgement.verdict == "fail" else [],
        )


def _summary(says: str, value: float, where: Mapping[str, str], since: str | None) -> str:
    names = {key: clip(name, 60) for key, name in where.items() if name != WHOLE_LOG}
    sentence = says.format(value=value, **{key: f"“{name}”" for key, name in names.items()})
    sentence += f", against {since}." if since else "."
    context = ", ".join(names[key] for key in ("model", WINDOW, "attribute") if key in names)
    return f"{context}: {sentence}" if context else sentence


def _why_open(judgement: Judgement) -> str:
    if more := judgement.units_to_settle():
        return f"About {1 + more / len(judgement.sample):.1f} times the users would settle it."
    return "It lies so near the tolerance that more users like these will not settle it."
