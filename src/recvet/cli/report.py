from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")],
    strict: options.Strict = False,
) -> None:
    """Rebuild a run's reports from its stored answers, with no calls."""
    from recvet.cli.running import full_disk_as_incomplete, show
    from recvet.runs.concluding import rebuild

    with full_disk_as_incomplete():
        result = rebuild(folder)
    show(result)
    raise typer.Exit(result.exit_code(strict=strict))
