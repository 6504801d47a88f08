"""The `recvet` command. Each subcommand imports its work only when it runs."""

import os
import sys
import traceback
from typing import Annotated

import typer

from recvet.cli import (
    audit,
    batch,
    benchmark,
    chat,
    checks,
    compare,
    demo,
    fit,
    forget,
    harden,
    init,
    monitor,
    read,
    report,
    score,
    screen,
    serve,
    study,
    train,
)
from recvet.core.errors import RecvetError
from recvet.core.garbage import sweep_seldom

WRONG_INPUT, OUR_FAULT = 2, 4

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in (
    demo.demo,
    init.init,
    audit.audit,
    score.score,
    read.read,
    report.report,
    compare.compare,
    harden.harden,
    benchmark.benchmark,
    checks.checks,
    screen.screen,
    fit.fit,
    train.train,
    forget.forget,
    chat.chat,
    serve.serve,
    monitor.monitor,
):
    app.command()(_command)
app.add_typer(batch.app, name="batch")
app.add_typer(study.app, name="study")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"recvet {version('recvet')}")
        raise typer.Exit


@app.callback()
def _recvet(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Audit an LLM recommender, with verdicts that hold statistically.

    Exit codes: 0 no check failed, 1 a check failed, 2 wrong input, 3 incomplete, 4 our fault.
    """


def main() -> None:
    sweep_seldom()
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    try:
        app(prog_name="recvet")
    except RecvetError as error:
        from recvet.report.wording import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(WRONG_INPUT)
    except Exception as error:  # noqa: BLE001
        # Python's own exit code, 1, would read as "a check failed". The error's text may hold a
        # secret, so it is shown only on request.
        if os.environ.get("RECVET_DEBUG"):
            traceback.print_exc()
        place = traceback.extract_tb(error.__traceback__)[-1]
        print(
            f"This is a fault in recvet, not in your input: {type(error).__name__} in "
            f"{place.name}. Stored answers are safe. Please report it; RECVET_DEBUG=1 shows more.",
            file=sys.stderr,
        )
        sys.exit(OUR_FAULT)
