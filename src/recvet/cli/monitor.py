from pathlib import Path
from typing import Annotated

import typer

from recvet.cli import options


def monitor(
    out: Annotated[Path, options.OUT],
    log: Annotated[
        Path,
        typer.Argument(help="A table of answered requests, a service's log, or its config."),
    ] = options.DEFAULT_CONFIG,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the catalog and the rules from here.")
    ] = None,
    catalog: options.Catalog = None,
    window: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="Such as 30m, 6h, 1d or 1w.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A date in UTC, or an age such as 7d.")
    ] = None,
    group: Annotated[
        str | None, typer.Option(metavar="A,B", help="The attributes or columns to compare by.")
    ] = None,
    column: options.Columns = None,
    encoding: options.Encoding = None,
    assignments: options.Assignments = None,
    strict: options.Strict = False,
    cluster: options.Cluster = None,
) -> None:
    """Check a log of live traffic by windows of time, with no calls."""
    from recvet.cli.clustering import machines_at
    from recvet.cli.running import show
    from recvet.config.loading import load_setup, parse_assignments
    from recvet.serve.monitoring import monitoring
    from recvet.serve.monitoring.logs import Selection
    from recvet.serve.monitoring.windows import moment_of

    file = None if log.suffix == ".toml" else log
    config = config or (None if file else log)
    flags = {"window": window, "groups": options.names_in(group)}
    setup = load_setup(
        config,
        *parse_assignments(assignments or []),
        {"monitor": {name: value for name, value in flags.items() if value is not None}},
        options.data_override(catalog, encoding, beside=config),
    )
    selection = Selection(file, moment_of(since) if since else 0, options.columns_in(column))
    with machines_at(cluster) as machines:
        result = monitoring.monitor(selection, setup, out, machines)
    show(result)
    raise typer.Exit(result.exit_code(strict=strict))
