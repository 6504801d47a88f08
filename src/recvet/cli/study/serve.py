from typing import Annotated

import typer

from recvet.cli import options
from recvet.cli.audit import load_config
from recvet.cli.serve import Port, needing_a_server


def serve(
    config: options.Config = options.DEFAULT_CONFIG,
    port: Port = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 opens it to other machines.")] = "127.0.0.1",
    assignments: options.Assignments = None,
) -> None:
    """Serve a site on which people rate two recommenders, without knowing which is which."""
    with needing_a_server("recvet study serve"):
        from recvet.study.site.running import run

    run(load_config(config, None, assignments or []), host, port)
