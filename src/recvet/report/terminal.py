"""What the commands print: a summary that fits one screen, and the estimate of a dry run."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from recvet.core.errors import clip
from recvet.core.findings import CONTEXT, CheckResult, Finding, Moved, Results
from recvet.report import wording

if TYPE_CHECKING:
    from recvet.runs.estimating import Estimate

STYLES = {
    "fail": "bold red",
    "inconclusive": "yellow",
    "pass": "bold green",
    "info": "blue",
    "skipped": "dim",
}
_FEW_CHECKS = 6
_FEW_SKIPPED = 3
_MOST_FAILURES = 3
_MOST_NOTICES = 3


def plain(text: str, style: str = "") -> Text:
    """Text that is never read as markup or as commands to the terminal."""
    return Text(wording.printable(text), style)


def new_table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold", vertical="top")
    return table


def print_summary(console: Console, results: Results, report: Path, advice: str = "") -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    checks = wording.checks_worst_first(results)
    is_crowded = sum(check.verdict != "skipped" for _, check, _ in checks) > _FEW_CHECKS
    for verdict, alike in groupby(checks, key=lambda each: each[1].verdict):
        for text in _rows(list(alike), console.width - len("INCONCLUSIVE  "), is_crowded):
            table.add_row(plain(verdict.upper(), STYLES[verdict]), text)
    console.print(plain(f"{wording.target_name(results)}: {wording.headline(results)}", "bold"))
    print_trimmed(console, table)
    _print_notices(console, results.notices)
    if results.stopped:
        stopped = f"Incomplete: {results.stopped} The same --out resumes it."
        console.print(plain(stopped, "yellow"), soft_wrap=True)
    if advice:
        console.print(plain(advice), soft_wrap=True)
    console.print(plain(wording.spending(results), "dim"))
    console.print(plain(f"Report: {report}"), soft_wrap=True)


def print_estimate(console: Console, estimate: "Estimate") -> None:
    table = Table("check", "subjects", "calls", box=None, pad_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for check in estimate.checks:
        table.add_row(check.name, f"{check.subjects:,}", f"{check.calls:,}")
    cost = "unknown: the target has no price"
    if estimate.cost is not None:
        cost = f"about {wording.dollars(estimate.cost)}"
    lines = [
        f"At most {estimate.calls:,} calls; shared ones count once, and early stopping saves more.",
        f"Tokens: about {estimate.prompt_tokens:,} in and {estimate.completion_tokens:,} out.",
        f"Cost: {cost}.",
    ]
    if estimate.stored:
        lines.append(f"Another {estimate.stored:,} answers are stored, and cost nothing.")
    if estimate.affordable_calls is not None and estimate.affordable_calls < estimate.calls:
        lines.append(f"The cap ends the run after about {estimate.affordable_calls:,} calls.")
    remarks: dict[str, list[str]] = {}
    for check in (check for check in estimate.checks if check.remark):
        remarks.setdefault(check.remark or "", []).append(check.name)
    lines += [f"{', '.join(names)}: {remark}" for remark, names in remarks.items()]
    console.print(table, "")
    console.print(plain("\n".join(lines)), soft_wrap=True)
    _print_notices(console, estimate.notices)
    console.print("This was a dry run: nothing was sent.")


def _rows(
    alike: list[tuple[str, CheckResult, list[Finding]]], width: int, is_crowded: bool
) -> Iterator[Text]:
    """For checks with one verdict. The more there are, the less is said of each."""
    first = alike[0][1]
    if first.verdict == "skipped" and len({check.reason for _, check, _ in alike}) > _FEW_SKIPPED:
        yield plain(f"{', '.join(name for name, _, _ in alike)}: the report says why", "dim")
        return
    screened = {name: c.calls_to_pass for name, c, _ in alike if c.calls_to_pass and is_crowded}
    for name, check, findings in (each for each in alike if each[0] not in screened):
        subjects = f"  {check.subjects:,} subjects" if check.subjects else ""
        title = plain(name, "bold") + plain(subjects, "dim not bold")
        lines = list(_about(check, findings, 1 if is_crowded else _MOST_FAILURES))
        if is_crowded and check.verdict != "fail":
            title, lines = Text("  ").join([plain(name, "bold"), *lines]), []
            title.truncate(width, overflow="ellipsis")
        yield Text("\n").join([title, *lines])
    if screened:
        costs = ", ".join(f"{name} {calls:,}" for name, calls in screened.items())
        yield plain(f"{wording.NOT_A_PASS} The fewest calls that a pass takes: {costs}.")


def _about(check: CheckResult, findings: list[Finding], most_failures: int) -> Iterator[Text]:
    failures = wording.leading_failures(findings)
    for finding in failures[:most_failures]:
        yield plain(finding.summary) + plain(_margin(finding), "dim")
    if more := failures[most_failures:]:
        names = (
            " ".join(f.slice[key] for key in CONTEXT if key in f.slice) or f.metric for f in more
        )
        yield plain(clip(f"Also: {', '.join(dict.fromkeys(names))}.", 130), "dim")
    if not failures:
        yield plain(check.summary)
        if check.reason not in (None, check.summary):
            yield plain(clip(check.reason or "", 200), "dim")


def print_trimmed(console: Console, table: Table) -> None:
    """Without the spaces that pad each row, which fold when a log is read in a narrow window."""
    for segments in console.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        console.print(line)


def _margin(finding: Finding) -> str:
    text = f" [{finding.low:.2f}, {finding.high:.2f}]"
    moved = next((e for e in finding.evidence if isinstance(e, Moved) and e.gained), None)
    if moved is not None:
        names = list(dict.fromkeys(move.name for move in moved.gained))
        text += clip(f" Gained: {'; '.join(names[:3])}.", 90)
    return text


def _print_notices(console: Console, notices: list[str]) -> None:
    for notice in notices[:_MOST_NOTICES]:
        console.print(plain(f"Note: {clip(notice, 400)}", "dim"), soft_wrap=True)
    if more := notices[_MOST_NOTICES:]:
        console.print(plain(f"The report has {len(more)} more note(s).", "dim"))
