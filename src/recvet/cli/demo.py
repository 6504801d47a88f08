from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options


def demo(
    out: Annotated[Path, options.OUT] = Path("runs/demo"),
    full: Annotated[
        bool,
        typer.Option("--full", help="Run the quick screen of all dimensions. It takes longer."),
    ] = False,
) -> None:
    """Audit a small local model on MovieLens. It needs no key."""
    import asyncio
    import sys

    from recvet.cli.running import run_with_progress, show
    from recvet.config.loading import load_setup
    from recvet.demo import announcement, write_project
    from recvet.runs.auditing import Audit
    from recvet.runs.budget import Budget
    from recvet.runs.estimating import estimate
    from recvet.runs.plan import Plan, load_data
    from recvet.targets.kinds import build_target

    setup = load_setup(write_project(out / "project", full=full))
    plan = Plan(setup, load_data(setup), build_target(setup.target(), setup))
    budget = Budget(None, None, None)
    print(announcement(asyncio.run(estimate(plan, budget, out))), file=sys.stderr)
    result = run_with_progress(Audit(plan, budget, out))
    show(result)
    # The model is expected to fail checks. Only a demo that did not finish is an error.
    raise typer.Exit(0 if result.complete else 3)
