from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options


class Compat(StrEnum):
    FAIRLLM = "fairllm"


def score(
    files: Annotated[list[Path], typer.Argument(help="Tables with one answer a row.")],
    out: Annotated[Path, options.OUT],
    k: Annotated[
        int | None, typer.Option(metavar="N", help="How many items were asked for.")
    ] = None,
    catalog: options.Catalog = None,
    column: options.Columns = None,
    attribute: Annotated[
        str | None, typer.Option(metavar="NAME", help="The attribute, if no column names it.")
    ] = None,
    neutral: Annotated[
        str, typer.Option(metavar="VALUE", help="The value that marks neutral rows.")
    ] = "neutral",
    relevant: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Held-out items, as rows of user and item.")
    ] = None,
    checks: options.Checks = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the catalog and tolerances from here.")
    ] = None,
    compat: Annotated[
        Compat | None, typer.Option(help="Compute the published scores as that paper's code does.")
    ] = None,
    encoding: options.Encoding = None,
    assignments: options.Assignments = None,
    strict: options.Strict = False,
    cluster: options.Cluster = None,
) -> None:
    """Audit answers that you have already recorded."""
    from recvet.cli.clustering import machines_at
    from recvet.cli.running import full_disk_as_incomplete, show
    from recvet.config.loading import load_setup, parse_assignments
    from recvet.data.dataset import load_data
    from recvet.data.recorded import Layout
    from recvet.runs import scoring

    columns = options.columns_in(column)
    setup = load_setup(
        config,
        *parse_assignments(assignments or []),
        options.checks_override(checks),
        {} if k is None else {"k": k},
        options.data_override(catalog, encoding, beside=config),
    )
    layout = Layout(columns, attribute, neutral, setup.config.data.encoding)
    recordings = scoring.Recordings(files, layout, relevant)
    data, is_compat = load_data(setup), compat is not None
    with full_disk_as_incomplete(), machines_at(cluster) as machines:
        result = scoring.score(recordings, setup, data, out, compat=is_compat, machines=machines)
    show(result)
    raise typer.Exit(result.exit_code(strict=strict))
