"""From a config to a listening site, and to its end."""

import asyncio
import logging
import os
import socket
from contextlib import suppress

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from recvet.config.loading import Setup
from recvet.data.dataset import load_data
from recvet.data.memory.database import StorageError
from recvet.report.wording import printable
from recvet.serve.listening import bound, listen, server_of
from recvet.study.design import Design, design_of
from recvet.study.site.rendering import Pages
from recvet.study.site.researching import research_routes
from recvet.study.site.study import Study, open_study
from recvet.study.site.visiting import Visits
from recvet.targets.secrets import from_environment

_SECONDS_TO_FINISH = 5
_log = logging.getLogger(__package__)


def run(setup: Setup, host: str, port: int) -> None:
    """Until SIGINT or SIGTERM."""
    key = _key(design_of(setup))
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    with bound(host, port) as listener, suppress(KeyboardInterrupt):
        asyncio.run(_serve(setup, key, listener))


def build_app(study: Study, setup: Setup, key: str | None) -> Starlette:
    pages = Pages(setup, study.design)

    async def style(_: Request) -> Response:
        return pages.style()

    async def apologise(_: Request, error: Exception) -> Response:
        if isinstance(error, StorageError):
            _log.error("%s", printable(str(error)))
        status = error.status_code if isinstance(error, HTTPException) else 503
        return pages.notice("not_found" if status in (404, 405) else "unavailable", status)

    routes = [*Visits(study, pages).routes(), *research_routes(study, pages, key)]
    expected = dict.fromkeys([HTTPException, StorageError, ClientDisconnect], apologise)
    return Starlette(routes=[*routes, Route("/study.css", style)], exception_handlers=expected)


def _key(design: Design) -> str | None:
    """A variable that the config names must be set. The usual one may be missing."""
    is_wanted = "key_env" in design.model_fields_set or os.environ.get(design.key_env, "").strip()
    return from_environment(design.key_env, "study.key_env") if is_wanted else None


async def _serve(setup: Setup, key: str | None, listener: socket.socket) -> None:
    async with open_study(setup, load_data(setup)) as study:
        server = server_of(build_app(study, setup, key), _SECONDS_TO_FINISH)
        url, variable = listen(server, listener), study.design.key_env
        for notice in study.notices:
            print(f"Note: {printable(notice)}")
        print(f"The study is at {url}")
        closed = f"To open the results, start it again with a key in {variable}."
        print(f"Results: {url}/results, with the key in {variable}" if key else closed, flush=True)
        await server.serve([listener])
