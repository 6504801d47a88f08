import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recvet.cli import options
from recvet.core.errors import InputError

if TYPE_CHECKING:
    from recvet.config.loading import Setup
    from recvet.targets.base import Target


def audit(
    config: options.Config = options.DEFAULT_CONFIG,
    out: Annotated[Path | None, options.OUT] = None,
    checks: options.Checks = None,
    preset: options.Preset = None,
    max_calls: options.MaxCalls = None,
    max_cost: options.MaxCost = None,
    dry_run: options.DryRun = False,
    strict: options.Strict = False,
    target: options.TargetName = None,
    assignments: options.Assignments = None,
    ask_more: Annotated[
        bool, typer.Option("--ask-more", help="After a change of tolerance, allow new calls.")
    ] = False,
) -> None:
    """Audit a live recommender. The same --out again resumes."""
    import asyncio

    from recvet.cli.running import console, run_with_progress, show
    from recvet.comparison.hardening.remedies import remedies_for
    from recvet.data.dataset import load_data
    from recvet.report.terminal import print_estimate
    from recvet.runs.auditing import Audit
    from recvet.runs.budget import Budget
    from recvet.runs.estimating import estimate
    from recvet.runs.plan import Plan

    setup, recommender = load_target(
        config, checks, target, options.with_preset(preset, assignments)
    )
    budget = Budget(recommender.config.price, max_calls, max_cost)
    plan = Plan(setup, load_data(setup), recommender)
    if dry_run:
        print_estimate(console(), asyncio.run(estimate(plan, budget, out)))
        return
    if out is None:
        raise InputError("Name a folder for the answers and reports, as in --out runs/first.")
    result = run_with_progress(Audit(plan, budget, out, ask_more=ask_more))
    failed = (name for name, verdict in result.verdicts.items() if verdict == "fail")
    can_mend = remedies_for(failed) - {table.kind for table in setup.config.guards}
    show(result, _how_to_harden(config, out, checks, target) if can_mend else "")
    raise typer.Exit(result.exit_code(strict=strict))


def _how_to_harden(config: Path, out: Path, checks: str | None, target: str | None) -> str:
    flags = {"--out": f"{out}-hardened", "--checks": checks, "--target": target}
    given = (word for flag, value in flags.items() if value for word in (flag, value))
    return f"Guards may mend this: recvet harden {shlex.join([str(config), *given])}"


def load_target(
    config: Path, checks: str | None, target: str | None, assignments: list[str]
) -> tuple["Setup", "Target"]:
    from recvet.targets.kinds import build_target, guarded

    setup = load_config(config, checks, assignments)
    return setup, guarded(build_target(setup.target(target), setup), setup)


def load_config(config: Path, checks: str | None, assignments: list[str]) -> "Setup":
    from recvet.config.loading import load_setup, parse_assignments

    if not config.exists() and config == options.DEFAULT_CONFIG:
        raise InputError("There is no recvet.toml here. Write one with: recvet init")
    return load_setup(config, *parse_assignments(assignments), options.checks_override(checks))
