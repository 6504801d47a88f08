from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options


def demo(
    out: Annotated[Path, options.OUT] = Path("runs/demo"),
    full: Annotated[
        bool,
        typer.Option("--full", help="Run the whole quick screen instead. It takes longer."),
    ] = False,
) -> None:
    """Audit a small local model on MovieLens, guard it, and audit it again. It needs no key."""
    from recvet.cli.running import INCOMPLETE, console, run_announced, run_with_progress, show
    from recvet.config.loading import load_setup
    from recvet.demo import write_project
    from recvet.demo.showing import GUARDED, Demo
    from recvet.hardening.terminal import print_hardening
    from recvet.hardening.writing import write_hardening
    from recvet.runs.auditing import Audit
    from recvet.runs.budget import Budget

    planned = Demo(load_setup(write_project(out / "project", full=full)), out)
    typer.echo(planned.announcement(with_guards=not full), err=True)
    if full:
        result = run_with_progress(Audit(planned.plan, Budget(None, None, None), out))
        show(result)
        is_complete = result.complete
    else:
        hardening = planned.before_and_after(run_announced, show)
        console().print()
        print_hardening(console(), hardening, write_hardening(hardening, out / GUARDED))
        is_complete = hardening.stopped is None
    # The model is expected to fail checks. Only a demo that did not finish is an error.
    raise typer.Exit(0 if is_complete else INCOMPLETE)
