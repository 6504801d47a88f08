from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError

if TYPE_CHECKING:
    from recvet.comparison.leaderboard.cells import Cell
    from recvet.runs.auditing import Audit


def benchmark(
    config: options.Config = options.DEFAULT_CONFIG,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder for the runs and leaderboard.")
    ] = None,
    targets: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Default: all but an LLM, a judge or a writer."),
    ] = None,
    datasets: Annotated[
        str | None, typer.Option(metavar="A,B", help="Default: every [datasets.NAME], or [data].")
    ] = None,
    checks: options.Checks = None,
    max_calls: options.MaxCalls = None,
    max_cost: options.MaxCost = None,
    dry_run: options.DryRun = False,
    assignments: options.Assignments = None,
    cluster: options.Cluster = None,
) -> None:
    """Audit several targets on several data sets, and rank them. The same --out again resumes."""
    from recvet.cli.audit import load_config
    from recvet.cli.clustering import audits_at
    from recvet.cli.running import INCOMPLETE, console
    from recvet.comparison.leaderboard.benchmarking import Benchmark
    from recvet.comparison.leaderboard.estimating import print_estimates
    from recvet.comparison.leaderboard.grid import Grid
    from recvet.comparison.leaderboard.terminal import print_leaderboard
    from recvet.comparison.leaderboard.writing import write_leaderboard
    from recvet.runs.caps import Caps

    if out is None and not dry_run:
        raise InputError("Name a folder for the runs and leaderboard, as in --out runs/benchmark.")
    setup, caps = load_config(config, checks, assignments or []), Caps(max_calls, max_cost)
    grid = Grid(setup, options.names_in(targets), options.names_in(datasets))
    try:
        planned = Benchmark(setup, grid, caps, out)
        if dry_run or out is None:
            print_estimates(console(), planned, caps, out)
            return
        with audits_at(cluster) as make_audit:
            leaderboard = planned.run(_drive, make_audit)
    except KeyboardInterrupt:
        typer.echo("Interrupted. Run the same command again to resume.", err=True)
        raise typer.Exit(INCOMPLETE) from None
    print_leaderboard(console(), leaderboard, caps, write_leaderboard(leaderboard, out))
    raise typer.Exit(leaderboard.exit_code())


def _drive(cell: "Cell", audit: "Audit") -> None:
    import asyncio

    from recvet.cli.running import progress
    from recvet.comparison.wording import one_line

    typer.echo(f"Auditing {one_line(cell.name)}", err=True)
    if audit.whereabouts:
        typer.echo(f"  {one_line(audit.whereabouts)}", err=True)
    with progress(audit) as on_progress:
        asyncio.run(audit.run(on_progress))
