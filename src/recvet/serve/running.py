"""From a config to a listening server, and to its end."""

import asyncio
import logging
import socket
import sys
from contextlib import suppress

import uvicorn

from recvet.config.loading import Setup
from recvet.data.dataset import load_data
from recvet.report.wording import printable
from recvet.serve.access import Access
from recvet.serve.app import build_app
from recvet.serve.listening import bound, listen, server_of
from recvet.serve.service import Service, open_service
from recvet.targets.kinds import build_target

# A database thread needs the GIL after each step, and a busy event loop would keep it for 5 ms.
_SECONDS_OF_A_TURN = 0.0005


def run(setup: Setup, target: str | None, host: str, port: int) -> None:
    """Until SIGINT or SIGTERM. Open requests are answered first."""
    access = Access.at(host, setup.config.serve)
    sys.setswitchinterval(_SECONDS_OF_A_TURN)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    with bound(host, port) as listener, suppress(KeyboardInterrupt):
        asyncio.run(_serve(setup, target, access, listener))


def server_for(service: Service, access: Access) -> uvicorn.Server:
    return server_of(build_app(service, access), service.config.serve.deadline)


async def _serve(setup: Setup, target: str | None, access: Access, listener: socket.socket) -> None:
    model, data = build_target(setup.target(target), setup), load_data(setup)
    async with open_service(setup, model, data) as service:
        server = server_for(service, access)
        url = listen(server, listener)
        for notice in (*data.notices, *service.notices):
            print(f"Note: {printable(notice)}")
        guards = ", ".join(guard.name for guard in service.control.target.guards) or "none"
        print(f"Serving {printable(service.name)} at {url} (guards: {guards})", flush=True)
        await server.serve([listener])
