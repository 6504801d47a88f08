"""From a config to a listening server, and to its end."""

import asyncio
import logging
import math
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn
from yarl import URL

from recvet.config.loading import Setup
from recvet.core.errors import InputError
from recvet.memory.database import SECONDS_OF_PATIENCE
from recvet.report.wording import printable
from recvet.runs.plan import load_data
from recvet.serve.access import Access
from recvet.serve.app import build_app
from recvet.serve.service import Service, open_service
from recvet.targets.kinds import build_target

# Longer than most clients keep theirs, or one would send into a connection that is closing.
_SECONDS_OF_KEEP_ALIVE = 75
# A database thread needs the GIL after each step, and a busy event loop would keep it for 5 ms.
_SECONDS_OF_A_TURN = 0.0005


def run(setup: Setup, target: str | None, host: str, port: int) -> None:
    """Until SIGINT or SIGTERM. Open requests are answered first."""
    access = Access.at(host, setup.config.serve)
    sys.setswitchinterval(_SECONDS_OF_A_TURN)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # The port is tried before the slow work, but takes no connection until the end of it.
    with _bound(host, port) as listener, suppress(KeyboardInterrupt):
        asyncio.run(_serve(setup, target, access, listener))


def server_for(service: Service, access: Access) -> uvicorn.Server:
    config = uvicorn.Config(
        build_app(service, access),
        lifespan="off",
        ws="none",
        log_config=None,
        # Paths hold users' ids.
        access_log=False,
        server_header=False,
        timeout_keep_alive=_SECONDS_OF_KEEP_ALIVE,
        timeout_graceful_shutdown=math.ceil(service.config.serve.deadline) + SECONDS_OF_PATIENCE,
    )
    return uvicorn.Server(config)


async def _serve(setup: Setup, target: str | None, access: Access, listener: socket.socket) -> None:
    model, data = build_target(setup.target(target), setup), load_data(setup)
    async with open_service(setup, model, data) as service:
        server = server_for(service, access)
        # uvicorn raises the signal again when it is done, which would cut the cleanup short.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, server.handle_exit)
        host, port = listener.getsockname()[:2]
        with _explaining(host, port):
            listener.listen()
        for notice in (*data.notices, *service.target.notices):
            print(f"Note: {printable(notice)}")
        guards = ", ".join(guard.name for guard in service.target.guards) or "none"
        url = URL.build(scheme="http", host=host, port=port)
        print(f"Serving {printable(service.name)} at {url} (guards: {guards})", flush=True)
        await server.serve([listener])


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns Nagle's delay off only if the protocol is named.
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        with _explaining(host, port):
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, port))
        yield listener


@contextmanager
def _explaining(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Port {port} of {host} cannot be used: {error.strerror}. Change --port or --host."
        ) from None
