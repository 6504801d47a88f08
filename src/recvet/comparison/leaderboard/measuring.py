"""From a cell's run folder to its row, and to the scores that pair it with other rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from recvet.checks.judging import Judged
from recvet.checks.registry import CHECKS, metrics_of
from recvet.comparison.leaderboard.cells import Cell
from recvet.comparison.leaderboard.ledger import Ledger
from recvet.comparison.leaderboard.results import Column, Row, Score
from recvet.comparison.loading import Stored
from recvet.comparison.pairing import Answers
from recvet.config.loading import Setup
from recvet.core.errors import InputError, suggest
from recvet.core.findings import Fallbacks, Results
from recvet.stats.betting import Sample

_INCOMPLETE = "Its run is incomplete."


@dataclass(frozen=True)
class Measured:
    """`samples` holds, by check, the leading metric's scores on each slice, the worst first."""

    row: Row
    samples: dict[str, list[Sample]] = field(default_factory=dict)


def leading_metrics(setup: Setup) -> dict[str, Column]:
    """For every check, the metric that it is ranked by."""
    chosen, k = setup.config.benchmark.metrics, setup.config.k
    where = f"{setup.origin}: benchmark.metrics"
    for check in chosen.keys() - CHECKS.keys():
        raise InputError(f"{where}: there is no check '{check}'. {suggest(check, CHECKS)}")
    columns = {}
    for check in CHECKS:
        metrics = metrics_of(check, k)
        written = chosen.get(check, next(iter(metrics)))
        name = written if written in metrics else f"{written}@{k}"
        if name not in metrics:
            raise InputError(f"{where}: {check} has no '{written}'. {suggest(written, metrics)}")
        columns[check] = Column(check=check, metric=name, better=metrics[name].better)
    return columns


def unmeasured(cell: Cell, stopped: str) -> Measured:
    scores = {check: Score(summary=f"Not run: {stopped}") for check in cell.plan.skips}
    return Measured(_row(cell, stopped, scores))


def measure(cell: Cell, stored: Stored, results: Results, leads: Mapping[str, Column]) -> Measured:
    scores, samples = {}, {}
    for check in results.checks:
        judged = _judged(stored, leads[check])
        scores[check] = _score(results, leads[check], judged)
        samples[check] = [each.measurement.sample for each in judged]
    row = _row(cell, results.stopped, scores)
    row.folder, row.notices = "/".join(cell.folder.parts[-2:]), results.notices
    row.cautions = stored.run.record.cautions
    if cell.plan.target.most_llm_calls or results.fallbacks != Fallbacks():
        row.fallbacks = results.fallbacks if any(stored.run.observations.values()) else None
    return Measured(row, samples)


def _row(cell: Cell, stopped: str | None, scores: dict[str, Score]) -> Row:
    return Row(
        target=cell.target,
        folder=None,
        about=cell.plan.target.description(),
        complete=stopped is None,
        stopped=stopped,
        spending=Ledger(cell.plan, cell.folder).spending(),
        scores=scores,
    )


def _judged(stored: Stored, column: Column) -> list[Judged]:
    """The overall figure if there is one, and else every slice, the worst first."""
    answers = stored.answers(column.check, "")
    if column.check not in stored.checks or not answers:
        return []
    found = [
        judged
        for judged in Answers(stored, column.check, answers, answers).judge(answers, frozenset())
        if judged.measurement.metric == column.metric and judged.measurement.sample
    ]
    overall = [judged for judged in found if not judged.measurement.slice]
    return sorted(overall or found, key=lambda j: -column.badness(j.measurement.sample.mean))


def _score(results: Results, column: Column, judged: list[Judged]) -> Score:
    check = results.checks[column.check]
    found = [
        finding
        for finding in results.findings
        if (finding.check, finding.metric) == (column.check, column.metric)
        and finding.value is not None
    ]
    failed = [f.metric for f in results.findings if (f.check, f.verdict) == (column.check, "fail")]
    fails_by = failed[0] if failed and column.metric not in failed else None
    if not found:
        return Score(verdict=check.verdict, summary=check.summary, fails_by=fails_by)
    where = judged[0].measurement.slice if judged else {}
    worst = max(found, key=lambda finding: column.badness(finding.value or 0))
    lead = next((finding for finding in found if finding.slice == where), worst)
    doubts = (each.cannot_pass for each in judged)
    return Score(
        verdict=check.verdict,
        summary=check.summary,
        fails_by=fails_by,
        doubt=next(filter(None, doubts), None) if results.complete else _INCOMPLETE,
        **lead.model_dump(include={"slice", "value", "low", "high", "n"}),
    )
