from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from recvet.cli import options
from recvet.cli.audit import load_config
from recvet.core.errors import missing_extra

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")]

_OF_THE_EXTRA = ("fastapi", "starlette", "uvicorn", "prometheus_client")


def serve(
    config: options.Config = options.DEFAULT_CONFIG,
    port: Port = 8000,
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs serve.api_key_env.")
    ] = "127.0.0.1",
    target: Annotated[
        str | None, typer.Option(metavar="NAME", help="Serve [targets.NAME], not [target].")
    ] = None,
    assignments: options.Assignments = None,
) -> None:
    """Serve a recommender inside its guards, over HTTP."""
    with needing_a_server("recvet serve"):
        from recvet.serve.running import run

    run(load_config(config, None, assignments or []), target, host, port)


@contextmanager
def needing_a_server(command: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in _OF_THE_EXTRA:
            raise
        raise missing_extra(command, "serve") from None
