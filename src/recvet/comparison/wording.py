"""Phrases that all renderings of a comparison share."""

from collections import Counter

from recvet.comparison.results import WORST_FIRST, About, Change, Compared, Outcome
from recvet.core.errors import clip
from recvet.core.findings import Verdict
from recvet.report.wording import printable, slice_label

LOOKS_LIKE: dict[Outcome, Verdict] = {
    "regression": "fail",
    "inconclusive": "inconclusive",
    "improvement": "pass",
    "no regression": "pass",
    "info": "info",
}
"""The verdict whose colour each outcome takes."""

COLUMNS = ("Metric", "Slice", "Baseline", "Run", "Worse by", "Interval", "n", "Outcome")

_COUNTED = {
    "regression": "regressed",
    "inconclusive": "inconclusive",
    "improvement": "improved",
    "no regression": "within tolerance",
}


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def title(run: About) -> str:
    target = run.target.get("model") or run.target.get("url")
    return one_line(f"{run.folder} ({clip(str(target), 60)})" if target else run.folder)


def headline(run: Compared) -> str:
    """It says "No regression" only of a run that is cleared in full."""
    counts = Counter(change.outcome for change in run.changes)
    tally = ", ".join(f"{counts[o]:,} {_COUNTED[o]}" for o in WORST_FIRST[:-1] if counts[o])
    if counts["regression"]:
        return f"Worse: {tally}."
    if not tally:
        return "Not judged: no metric has a tolerance."
    is_cleared = not (run.warnings or counts["inconclusive"])
    return f"{'No regression' if is_cleared else 'Not cleared'}: {tally}."


def overall(run: Compared) -> Verdict:
    if run.having("regression"):
        return "fail"
    if run.warnings or run.having("inconclusive"):
        return "inconclusive"
    return "info" if len(run.having("info")) == len(run.changes) else "pass"


def where(change: Change) -> str:
    return slice_label({key: one_line(name) for key, name in change.slice.items()})


def number(value: float | None, sign: str = "") -> str:
    return "–" if value is None else f"{value:{sign}z.3f}"


def interval(change: Change) -> str:
    return "–" if change.harm is None else f"[{number(change.low)}, {number(change.high)}]"


def numbers(change: Change) -> str:
    """As in "0.010 → 0.300, harm +0.290 [0.180, 0.350], n = 80"."""
    values = f"{number(change.before)} → {number(change.after)}"
    if change.harm is None:
        return values
    return f"{values}, harm {number(change.harm, '+')} {interval(change)}, n = {change.n:,}"


def cells(change: Change) -> list[str]:
    """One for each of `COLUMNS`."""
    values = number(change.before), number(change.after), number(change.harm, "+")
    return [change.metric, where(change), *values, interval(change), str(change.n), change.outcome]


def by_check(changes: list[Change]) -> dict[str, list[Change]]:
    checks: dict[str, list[Change]] = {}
    for change in changes:
        checks.setdefault(change.check, []).append(change)
    return checks
