"""Running an audit in the terminal, and showing its result."""

import asyncio
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TaskID,
    TextColumn,
    TimeElapsedColumn,
)

from recvet.core.errors import DiskFullError
from recvet.core.findings import Results
from recvet.report.result import Result
from recvet.report.terminal import plain, print_summary
from recvet.report.wording import printable

if TYPE_CHECKING:
    from recvet.runs.auditing import Audit
    from recvet.runs.collecting import OnProgress

INCOMPLETE = 3
_LOG_EVERY_SECONDS = 30


def run_with_progress(audit: "Audit") -> Result:
    """Ctrl-C gives the partial result."""
    try:
        with full_disk_as_incomplete(), progress(audit) as on_progress:
            return asyncio.run(audit.run(on_progress))
    except KeyboardInterrupt:
        if audit.result is None:
            print("Interrupted. Run the same command again to resume.", file=sys.stderr)
            raise typer.Exit(INCOMPLETE) from None
        return audit.result


@contextmanager
def full_disk_as_incomplete() -> Iterator[None]:
    """The input was right, and calls may have been paid for."""
    try:
        yield
    except DiskFullError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        raise typer.Exit(INCOMPLETE) from None


def run_announced(title: str, audit: "Audit") -> Result:
    """One audit of several."""
    print(title, file=sys.stderr)
    return run_with_progress(audit)


def show(result: Result, advice: str = "") -> None:
    print_summary(console(), Results.model_validate(result.to_dict()), result.report, advice)


def say(*lines: str, notices: Iterable[str] = ()) -> None:
    for line in (*(f"Note: {notice}" for notice in notices), *lines):
        console().print(plain(line), soft_wrap=True)


def console() -> Console:
    # A log has no width, and lines folded at 80 columns are hard to search.
    return Console(highlight=False, width=None if sys.stdout.isatty() else 160)


@contextmanager
def progress(audit: "Audit") -> Iterator["OnProgress"]:
    errors = Console(stderr=True)
    if not errors.is_terminal:
        yield _logger(audit)
        return
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[state]}"),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=errors, transient=True) as bars:
        rows: dict[str, TaskID] = {}

        def update(name: str, done: int, planned: int, has_ended: bool) -> None:
            if name not in rows:
                rows[name] = bars.add_task(name, state="")
            total = done if has_ended else planned
            bars.update(
                rows[name], completed=done, total=total, state="done" if has_ended else "subjects"
            )

        yield update


def _logger(audit: "Audit") -> "OnProgress":
    last = time.monotonic()

    def log(name: str, done: int, planned: int, has_ended: bool) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_EVERY_SECONDS:
            last = time.monotonic()
            sent = audit.budget.sent
            print(
                f"{sent:,} calls sent; {name} is at {done} of {planned} subjects", file=sys.stderr
            )

    return log
