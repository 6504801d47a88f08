"""What every request passes first: access, rate and size. It also counts them."""

import asyncio
import logging
import math
import os
import time
import traceback

from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recvet.config.schema import ServeConfig
from recvet.serve.access import Access
from recvet.serve.errors import HttpError
from recvet.serve.limits import Rate, body_within
from recvet.serve.metrics import Metrics

_PUBLIC = ("/", "/page.js", "/page.css", "/healthz", "/openapi.json")
_SECONDS_FOR_A_BODY = 30
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
}
_log = logging.getLogger(__package__)


class Gate:
    def __init__(self, app: ASGIApp, access: Access, limits: ServeConfig, metrics: Metrics) -> None:
        self._app, self._access, self._limits, self._metrics = app, access, limits, metrics
        self._rate = Rate(limits.requests_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Routes see the path undecoded, so that the user "a%2Fmemory" is no memory of "a".
        scope["path"] = scope["raw_path"].decode("latin-1")
        status, started = 0, time.perf_counter()

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            with self._metrics.in_flight.track_inprogress():
                await self._app(scope, await self._admit(Request(scope, receive)), reply)
        except ClientDisconnect:
            return None
        except Exception as error:  # noqa: BLE001
            refusal = error if isinstance(error, HttpError) else _our_fault(error)
            if not status:
                await refusal.response()(scope, receive, reply)
        route = getattr(scope.get("route"), "path", "none")
        return self._metrics.count_request(route, status, time.perf_counter() - started)

    async def _admit(self, request: Request) -> Receive:
        """Gives the way to its body."""
        path = request.scope["path"]
        self._access.check(request.headers, is_public=path in _PUBLIC)
        if path.startswith("/v1/") and (wait := math.ceil(self._rate.take())):
            told = f"Over {self._limits.requests_per_minute:,} requests a minute. Wait {wait} s."
            raise HttpError(429, "rate_limit_exceeded", told, headers={"Retry-After": str(wait)})
        if request.method not in ("POST", "PUT"):
            return request.receive
        unread = [{"type": "http.request", "body": await self._json(request)}]

        async def again() -> Message:
            return unread.pop() if unread else await request.receive()

        return again

    async def _json(self, request: Request) -> bytes:
        # A form on any web page can send the other types.
        kind = request.headers.get("content-type", "").partition(";")[0]
        if kind.strip().lower() != "application/json":
            raise HttpError(415, "not_json", "Send the header Content-Type: application/json.")
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                body = await self._body(request)
            # Python's own parser lets NaN, half a surrogate pair and endless nesting through.
            from_json(body, allow_inf_nan=False, cache_strings=False)
        except TimeoutError:
            raise HttpError(408, "slow_body", "The body did not arrive in time.") from None
        except ValueError as error:
            raise HttpError(400, "not_json", f"The body is not valid JSON: {error}.") from None
        return body

    async def _body(self, request: Request) -> bytes:
        most = self._limits.max_body
        if (body := await body_within(request.stream(), most)) is None:
            raise HttpError(413, "over_limit", f"The body is over the limit of {most:,} bytes.")
        return body


def _our_fault(error: Exception) -> HttpError:
    """The error's text may hold a secret or a user's words, so it is logged only on request."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    told = f"This is a fault in recvet: {type(error).__name__} in {place.name}."
    debugs = bool(os.environ.get("RECVET_DEBUG"))
    _log.error("%s RECVET_DEBUG=1 shows more.", told, exc_info=error if debugs else None)
    return HttpError(500, "our_fault", told)
