from pathlib import Path
from typing import Annotated

import typer


def compare(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR DIR...", help="Run folders, the baseline first.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the comparison.")] = Path(
        "runs/comparison"
    ),
    tolerance: Annotated[
        float | None,
        typer.Option(metavar="X", help="The largest harm to accept, in every gated metric."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 also on a warning or an inconclusive change.")
    ] = False,
) -> None:
    """Hold runs against a baseline, with no calls. Exit 1 on a regression."""
    from recvet.cli.running import console
    from recvet.comparison import comparing
    from recvet.comparison.terminal import print_comparison
    from recvet.comparison.writing import write_comparison

    comparison = comparing.compare(folders, tolerance)
    print_comparison(console(), comparison, write_comparison(comparison, out))
    raise typer.Exit(comparison.exit_code(strict=strict))
