"""What `recvet compare` prints: a summary that fits one screen, regressions first."""

from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path

from rich.console import Console
from rich.text import Text

from recvet.comparison import wording
from recvet.comparison.results import Change, Compared, Comparison, Outcome
from recvet.core.errors import clip
from recvet.report.terminal import STYLES, plain

_MOST_CHANGES = 8
_FEW_CHANGES = 2
_MOST_NOTICES = 3


def print_comparison(console: Console, comparison: Comparison, report: Path) -> None:
    console.print(plain(f"Baseline: {wording.title(comparison.baseline)}", "dim"), soft_wrap=True)
    room = max(_MOST_CHANGES // len(comparison.runs), _FEW_CHANGES)
    for run in sorted(comparison.runs, key=lambda run: not run.having("regression")):
        for line in _lines(run, room):
            console.print(line, soft_wrap=True)
    console.print(plain(f"Report: {report}"), soft_wrap=True)


def _lines(run: Compared, room: int) -> Iterator[Text]:
    verdict = plain(wording.headline(run), STYLES[wording.overall(run)])
    yield plain(f"{wording.title(run)}: ", "bold") + verdict
    for warning in run.warnings:
        yield _line("WARNING", "bold yellow", plain(clip(wording.one_line(warning), 400)))
    shown: tuple[Outcome, ...] = ("regression", "inconclusive", "improvement")
    for outcome in shown:
        changes = _each_check_in_turn(run.having(outcome))
        most = room if outcome == "regression" else min(room, _FEW_CHANGES)
        for change in changes[:most]:
            yield _line(outcome.upper(), STYLES[wording.LOOKS_LIKE[outcome]], _about(change))
        if more := changes[most:]:
            checks = clip(", ".join(wording.by_check(more)), 100)
            yield _line("", "", plain(f"and {len(more):,} more in {checks}", "dim"))
    for notice in run.notices[:_MOST_NOTICES]:
        yield plain(f"Note: {clip(wording.one_line(notice), 400)}", "dim")


def _each_check_in_turn(changes: list[Change]) -> list[Change]:
    """One fault moves many findings of a check, and must not crowd out another check's."""
    return list(filter(None, chain(*zip_longest(*wording.by_check(changes).values()))))


def _about(change: Change) -> Text:
    name = " ".join(filter(None, (change.check, change.metric, wording.where(change))))
    reason = f" {clip(wording.one_line(change.reason), 120)}" if change.reason else ""
    return plain(f"{name}: {wording.numbers(change)}.") + plain(reason, "dim")


def _line(label: str, style: str, text: Text) -> Text:
    return Text.assemble(plain(f"{label:<14}", style), text)
