"""An app on a port, until SIGINT or SIGTERM."""

import math
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp
from yarl import URL

from recvet.core.errors import InputError
from recvet.data.memory.database import SECONDS_OF_PATIENCE

# Longer than most clients keep theirs, or one would send into a connection that is closing.
_SECONDS_OF_KEEP_ALIVE = 75


@contextmanager
def bound(host: str, port: int) -> Iterator[socket.socket]:
    """So that the port is tried before the slow work. It takes no connection until `listen`."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns Nagle's delay off only if the protocol is named.
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        with _explaining(host, port):
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, port))
        yield listener


def server_of(app: ASGIApp, deadline: float) -> uvicorn.Server:
    """At its end it waits `deadline` seconds for open requests."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        # It would hold addresses, and the users' ids in paths.
        access_log=False,
        server_header=False,
        timeout_keep_alive=_SECONDS_OF_KEEP_ALIVE,
        timeout_graceful_shutdown=math.ceil(deadline) + SECONDS_OF_PATIENCE,
    )
    return uvicorn.Server(config)


def listen(server: uvicorn.Server, listener: socket.socket) -> URL:
    """Connections now queue for `server.serve([listener])`."""
    # uvicorn raises the signal again when it is done, which would cut the cleanup short.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    host, port = listener.getsockname()[:2]
    with _explaining(host, port):
        listener.listen()
    return URL.build(scheme="http", host=host, port=port)


@contextmanager
def _explaining(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Port {port} of {host} cannot be used: {error.strerror}. Change --port or --host."
        ) from None
