"""The researcher's routes, which need the key."""

import asyncio
import base64
import hmac
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import polars as pl
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from recvet.data.spreadsheets import without_formulas
from recvet.study.site import exports
from recvet.study.site.records import Participant
from recvet.study.site.rendering import HEADERS, Pages
from recvet.study.site.study import Study

_Everyone = Sequence[Participant]
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="Any name, and the key as the password"'}


def research_routes(study: Study, pages: Pages, key: str | None) -> list[Route]:
    def behind_the_key(
        show: Callable[[_Everyone], Response],
    ) -> Callable[[Request], Awaitable[Response]]:
        async def route(request: Request) -> Response:
            if key is None:
                told = "The results are closed: the site was started without a key."
                return PlainTextResponse(told, 403, HEADERS)
            if not hmac.compare_digest(_key_in(request), key.encode()):
                return PlainTextResponse(
                    "This needs the researcher's key.", 401, HEADERS | _CHALLENGE
                )
            return await asyncio.to_thread(show, await study.everyone())

        return route

    def overview(everyone: _Everyone) -> Response:
        conditions = exports.conditions(exports.ratings(everyone))
        return pages("results", people=exports.participants(everyone), conditions=conditions)

    return [
        Route("/results", behind_the_key(overview)),
        Route("/ratings.csv", behind_the_key(lambda all_: _sheet(exports.ratings(all_)))),
        Route("/participants.csv", behind_the_key(lambda all_: _sheet(exports.participants(all_)))),
    ]


def _sheet(table: pl.DataFrame) -> Response:
    headers = HEADERS | {"Content-Disposition": "attachment"}
    return Response(without_formulas(table).write_csv(), 200, headers, "text/csv")


def _key_in(request: Request) -> bytes:
    """A browser asks for a name and a password, and a script sends a bearer token."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(given).partition(b":")[2]
    return given.strip().encode() if scheme.lower() == "bearer" else b""
