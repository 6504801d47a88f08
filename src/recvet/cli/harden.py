from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError


def harden(
    config: options.Config = options.DEFAULT_CONFIG,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder for the new config and the runs.")
    ] = None,
    checks: options.Checks = None,
    guards: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Try these. Default: those that could mend a check."),
    ] = None,
    max_calls: options.MaxCalls = None,
    max_cost: options.MaxCost = None,
    dry_run: options.DryRun = False,
    strict: options.Strict = False,
    target: options.TargetName = None,
    assignments: options.Assignments = None,
) -> None:
    """Choose guards, and confirm them on new subjects. The same --out again resumes."""
    from recvet.cli.audit import load_config
    from recvet.cli.running import INCOMPLETE, console, run_announced
    from recvet.comparison.hardening.hardener import Hardener
    from recvet.comparison.hardening.terminal import print_forecast, print_hardening
    from recvet.comparison.hardening.writing import write_hardening
    from recvet.runs.caps import Caps

    if out is None and not dry_run:
        raise InputError("Name a folder for the new config and the runs, as in --out runs/hard.")
    setup, caps = load_config(config, checks, assignments or []), Caps(max_calls, max_cost)
    try:
        hardener = Hardener(setup, target, options.names_in(guards), caps)
        if dry_run or out is None:
            print_forecast(console(), hardener.forecast(out), caps, hardener.notices)
            return
        hardening = hardener.run(config, out, run_announced)
    except KeyboardInterrupt:
        typer.echo("Interrupted. Run the same command again to resume.", err=True)
        raise typer.Exit(INCOMPLETE) from None
    print_hardening(console(), hardening, write_hardening(hardening, out))
    raise typer.Exit(hardening.exit_code(strict=strict))
