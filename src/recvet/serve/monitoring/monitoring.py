"""From a log to a folder with the usual reports."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path

from recvet.config.loading import Setup
from recvet.config.validation import validate
from recvet.core.errors import InputError
from recvet.core.files import make_folder
from recvet.core.findings import Calls, CheckResult, Finding, Results
from recvet.core.machines import THIS_MACHINE, Machines
from recvet.data.dataset import Dataset, load_data
from recvet.report.result import Result, require_free, write_reports
from recvet.runs.record import now
from recvet.serve.monitoring import groups
from recvet.serve.monitoring.doubts import doubts_about
from recvet.serve.monitoring.grading import CONTROL, Graded, Grader
from recvet.serve.monitoring.judging import Course, course_of, judge
from recvet.serve.monitoring.logs import OpenLog, Selection, open_log
from recvet.serve.monitoring.measuring import Rows, rates
from recvet.serve.monitoring.metrics import NEEDS, Settings
from recvet.serve.monitoring.shifts import shifts
from recvet.serve.monitoring.summarising import plots, summarise
from recvet.serve.monitoring.windows import Windows
from recvet.stats.verdicts import AUDIT_ALPHA

_MOST_ARMS = 20
_USUAL_GROUPS = ("gender", "sex", "age", "age_group", "country", "language", "race", "religion")


def monitor(
    selection: Selection, setup: Setup, out: Path, machines: Machines = THIS_MACHINE
) -> Result:
    require_free(out, "log")
    settings = validate(Settings, setup.config.monitor or {}, setup.origin, prefix="monitor")
    wanted = None if settings.groups is None else [name.lower() for name in settings.groups]
    data = load_data(setup)
    notices = list(data.notices)
    with open_log(selection, setup, wanted or _USUAL_GROUPS, notices) as log:
        rows = _graded(log, Grader(setup, data), machines, notices)
        compared = groups.chosen(groups.groups_in(rows, _listed(data, log)), wanted, notices)
    windows = Windows.over([row.time for row in rows], settings.window)
    courses = list(_courses(rows, windows, compared, data))
    checks, findings = _conclude(courses, settings, windows, windows.start(rows[0].time))
    span = {"from": windows.label(int(rows[0].time)), "to": windows.label(int(rows[-1].time))}
    results = Results(
        recvet=version("recvet"),
        created=now(),
        complete=True,
        stopped=None,
        target={"kind": "log", "model": log.name, "answers": len(rows), **span},
        calls=Calls(),
        usage={},
        cost=None,
        latency={},
        checks=checks,
        notices=notices,
        data=data.fingerprints,
        config={"monitor": settings.model_dump() | {"window": str(windows)}},
        findings=findings,
    )
    make_folder(out)
    write_reports(results, out)
    return Result(results, out)


def _graded(log: OpenLog, grade: Grader, machines: Machines, notices: list[str]) -> list[Graded]:
    """In the order of time. A free reply holds no list, and is left out."""
    lists = (each for each in log.exchanges if each.request.intent != "reply")
    rows = list(machines.map(grade, lists, attrgetter("unit")))
    if not rows:
        raise InputError(f"In {log.name}, no request of that time asked for a list.")
    notices += doubts_about(rows)
    return sorted(rows, key=lambda row: (row.time, row.id))


def _listed(data: Dataset, log: OpenLog) -> dict[str, dict[str, str | None]]:
    users = () if data.users is None else data.users.iter_rows(named=True)
    return {log.alias(row.pop("user")): row for row in users}


def _courses(
    rows: Rows, windows: Windows, compared: groups.Groups, data: Dataset
) -> Iterator[Course]:
    arms: dict[str, dict[int, list[Graded]]] = {}
    for row in rows:
        arms.setdefault(row.arm, {}).setdefault(windows.start(row.time), []).append(row)
    if len(arms) > _MOST_ARMS:
        raise InputError(f"The log has {len(arms):,} arms, and {_MOST_ARMS} is the most. Split it.")
    oldest = arms.get(CONTROL) or arms[rows[0].arm]
    for arm, by_window in sorted(arms.items()):
        named = {"model": arm} if len(arms) > 1 else {}
        gaps = groups.gaps([row for row in rows if row.arm == arm], compared)
        for measure in (*rates(), *shifts(by_window, oldest, data.catalog), *gaps):
            if course := course_of(measure._replace(slice=named | measure.slice), by_window):
                yield course


def _conclude(
    courses: Sequence[Course], settings: Settings, windows: Windows, first: int
) -> tuple[dict[str, CheckResult], list[Finding]]:
    checks, findings = {}, []
    for check, need in NEEDS.items():
        if not (own := [course for course in courses if course.check == check]):
            checks[check] = CheckResult(verdict="skipped", summary=need, reason=need)
            continue
        alpha = AUDIT_ALPHA / len({course.check for course in courses}) / len(own)
        found = [
            finding
            for course in own
            for finding in judge(
                course, settings.tolerance_of(course.measure.metric), alpha, windows
            )
        ]
        checks[check] = summarise(own, found)
        checks[check].plots = list(plots(own, settings, windows, first))
        findings += found
    return checks, findings
