from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options
from recvet.cli.audit import load_target

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Audit through OpenAI Batch files, at half the price.",
)


@app.command()
def export(
    out: Annotated[Path, options.OUT],
    config: options.Config = options.DEFAULT_CONFIG,
    checks: options.Checks = None,
    preset: options.Preset = None,
    max_calls: Annotated[
        int | None, typer.Option(metavar="N", help="Export no more calls than this.")
    ] = None,
    max_cost: Annotated[
        float | None, typer.Option(metavar="USD", help="Export no more than this can pay for.")
    ] = None,
    target: options.TargetName = None,
    assignments: options.Assignments = None,
) -> None:
    """Write the calls that have no answer yet to DIR/batch. Nothing is sent."""
    import asyncio

    from recvet.data.dataset import load_data
    from recvet.runs.batch.exporting import batch_price, export_calls, require_chat
    from recvet.runs.batch.summaries import about_export
    from recvet.runs.budget import Budget
    from recvet.runs.exports import Selection
    from recvet.runs.plan import Plan

    assignments = options.with_preset(preset, assignments)
    chosen = Selection(config=config, checks=checks, target=target, assignments=assignments)
    setup, recommender = load_target(**dict(chosen))
    budget = Budget(batch_price(require_chat(recommender).config.price), max_calls, max_cost)
    plan = Plan(setup, load_data(setup), recommender)
    _print(about_export(asyncio.run(export_calls(plan, budget, chosen, out)), out))


@app.command("import")
def import_(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="The batches' output and error files.")
    ],
    out: Annotated[Path, options.OUT],
    report: Annotated[
        bool, typer.Option("--report", help="Then judge the stored answers, and exit as an audit.")
    ] = False,
    strict: options.Strict = False,
) -> None:
    """Store the answers of a batch in the run folder that it was exported from."""
    from recvet.cli.running import run_with_progress, show
    from recvet.data.dataset import load_data
    from recvet.runs.auditing import Audit
    from recvet.runs.batch.importing import import_answers
    from recvet.runs.batch.summaries import about_import, next_steps
    from recvet.runs.budget import Budget
    from recvet.runs.plan import Plan

    done = import_answers(files, out)
    _print(about_import(done))
    code = 0
    if has_report := report or strict:
        setup, recommender = load_target(**dict(done.export.selection))
        plan = Plan(setup, load_data(setup), recommender)
        # Under a cap of no calls this costs nothing, and it takes in answers that failed before.
        result = run_with_progress(Audit(plan, Budget(None, 0, None), out, ask_more=True))
        print()
        show(result)
        code = result.exit_code(strict=strict)
        if result.complete:
            raise typer.Exit(code)
    _print(next_steps(done, out, has_report=has_report))
    raise typer.Exit(code)


def _print(lines: Iterable[str]) -> None:
    from recvet.report.wording import printable

    print(printable("\n".join(lines)))
