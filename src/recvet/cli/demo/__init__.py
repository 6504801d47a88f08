from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recvet.cli import options

if TYPE_CHECKING:
    from recvet.config.loading import Setup


def demo(
    out: Annotated[Path, options.OUT] = Path("runs/demo"),
    full: Annotated[
        bool,
        typer.Option("--full", help="Run the whole quick screen instead. It takes longer."),
    ] = False,
) -> None:
    """Audit a small local model on MovieLens, guard it, and audit it again. It needs no key."""
    from recvet.cli.demo.project import write_project
    from recvet.cli.running import INCOMPLETE
    from recvet.config.loading import load_setup

    setup = load_setup(write_project(out / "project", full=full))
    is_complete = (_screen if full else _before_and_after)(setup, out)
    # The model is expected to fail checks. Only a demo that did not finish is an error.
    raise typer.Exit(0 if is_complete else INCOMPLETE)


def _before_and_after(setup: "Setup", out: Path) -> bool:
    from recvet.cli.demo.showing import GUARDED, Demo
    from recvet.cli.running import console, run_announced, show
    from recvet.comparison.hardening.terminal import print_hardening
    from recvet.comparison.hardening.writing import write_hardening

    planned = Demo(setup, out)
    typer.echo(planned.announcement(), err=True)
    hardening = planned.before_and_after(run_announced, show)
    console().print()
    print_hardening(console(), hardening, write_hardening(hardening, out / GUARDED))
    return hardening.stopped is None


def _screen(setup: "Setup", out: Path) -> bool:
    from recvet.cli.demo.showing import announcement
    from recvet.cli.running import run_with_progress, show
    from recvet.data.dataset import load_data
    from recvet.runs.auditing import Audit
    from recvet.runs.budget import Budget
    from recvet.runs.plan import Plan
    from recvet.targets.kinds import build_target

    plan = Plan(setup, load_data(setup), build_target(setup.target(), setup))
    typer.echo(announcement([(plan, out)]), err=True)
    result = run_with_progress(Audit(plan, Budget(None, None, None), out))
    show(result)
    return result.complete
