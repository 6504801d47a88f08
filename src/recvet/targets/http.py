"""What the `chat` and `service` targets share: posting JSON, and judging a status code."""

import ipaddress
import json
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from recvet.config.schema import HttpConfig
from recvet.core import limits
from recvet.core.errors import CallError, InputError, RunStoppedError, UnreachableError, clip
from recvet.core.unicode import with_whole_characters
from recvet.targets.base import Target
from recvet.targets.secrets import Scrubber, from_environment, public_url, secrets_in_url

_CONNECT_SECONDS = 10
_CURES = {
    401: "Check the key that api_key_env names.",
    402: "Add credit, then run the same command again.",
    403: "Check that the key may use this model.",
    404: "Check the url and the model's name.",
    405: "Check the url.",
}


@dataclass(frozen=True)
class Reply:
    """`body` is the parsed JSON, or None if `text` is not JSON or is too deep."""

    status: int
    headers: Mapping[str, str]
    text: str
    body: Any
    is_too_deep: bool = False

    @classmethod
    def of(cls, status: int, headers: Mapping[str, str], text: str) -> Self:
        try:
            body = json.loads(with_whole_characters(text), strict=False)
        except (ValueError, RecursionError) as error:
            return cls(status, headers, text, None, isinstance(error, RecursionError))
        if limits.may_be_too_deep(text) and limits.is_too_deep(body):
            return cls(status, headers, text, None, is_too_deep=True)
        return cls(status, headers, text, body)

    def unreadable(self, wanted: str) -> CallError:
        """A reply that broke off is worth another try. One that is too deep would come again."""
        problem = limits.TOO_DEEP if self.is_too_deep else f"is not {wanted}"
        return CallError(f"the reply {problem}", retry=not self.is_too_deep)

    def wait(self) -> float | None:
        """The pause that the server asks for, in seconds."""
        for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
            try:
                if math.isfinite(seconds := float(self.headers[header]) * unit):
                    return max(seconds, 0)
            except (KeyError, ValueError):
                continue
        try:
            date = parsedate_to_datetime(self.headers["retry-after"])
        except (KeyError, ValueError, OverflowError):
            return None
        return max(date.timestamp() - time.time(), 0)

    def failure(self, status: int, message: str) -> CallError | RunStoppedError:
        """The error for this reply. `status` may differ from ours, if the body held one."""
        words = clip(" ".join(message.split()), 240)
        told = f"the target answered {status}" + (f": {words}" if words else "")
        should_retry = self.headers.get("x-should-retry")
        is_temporary = status in (408, 409, 429) or status >= 500
        if should_retry in ("true", "false"):
            is_temporary = should_retry == "true"
        elif status == 402:
            is_temporary = self.wait() is not None
        if not is_temporary and (status in _CURES or 300 <= status < 400):
            cure = _CURES.get(status, "Redirects are not followed; give the final url.")
            return RunStoppedError(f"{told.rstrip('. ')}. {cure}")
        return CallError(told, retry=is_temporary, wait=self.wait(), billed=self.status == 200)


class HttpTarget(Target):
    def __init__(self, config: HttpConfig, url: URL, more_secrets: list[str]) -> None:
        super().__init__(config)
        self._http = config
        self._url = url
        self._secrets = [*secrets_in_url(config.url), *more_secrets]

    def description(self) -> dict[str, Any]:
        return {**super().description(), "url": public_url(self._http.url)}

    async def open(self) -> None:
        headers = {
            name: from_environment(variable, f"headers_env.{name}")
            for name, variable in self._http.headers_env.items()
        }
        self._scrub = Scrubber([*self._secrets, *headers.values()])
        if self._http.api_key_env:
            if self._url.user:
                raise InputError("Give either a password in the url or api_key_env, not both.")
            key = from_environment(self._http.api_key_env, "api_key_env")
            self._scrub = Scrubber([*self._secrets, *headers.values(), key])
            headers = self._key_headers(key) | headers
        self._session = aiohttp.ClientSession(
            headers=headers,
            proxy=_proxy_for(self._url),
            # The runner caps concurrency and times each call. Cookies would tie subjects together.
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def close(self) -> None:
        await self._session.close()

    def _key_headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    async def _post(self, body: Any, url: URL | None = None) -> Reply:
        url = url or self._url
        try:
            # A redirect would carry the key to a host that the user never named.
            async with self._session.post(url, json=body, allow_redirects=False) as response:
                content = bytearray()
                async for chunk in response.content.iter_any():
                    content += chunk
                    if len(content) > limits.LARGEST_REPLY:
                        most = limits.LARGEST_REPLY // 2**20
                        raise CallError(f"the reply is larger than the limit of {most} MB")
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            where = public_url(str(url))
            problem = f"{where} cannot be reached ({self._scrub(str(error))})"
            raise UnreachableError(problem, retry=True, billed=False) from None
        except aiohttp.ClientError as error:
            raise CallError(f"the connection broke ({type(error).__name__})", retry=True) from None
        text = self._scrub(_decode(content, response.charset))
        return Reply.of(response.status, response.headers, text)


def _decode(content: bytearray, charset: str | None) -> str:
    try:
        return content.decode(charset or "utf-8", errors="replace").lstrip("\ufeff")
    except (LookupError, ValueError):
        return content.decode(errors="replace")


def _proxy_for(url: URL) -> str | None:
    host = url.host or ""
    try:
        is_loopback = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_loopback = host == "localhost" or host.endswith(".localhost")
    if is_loopback or proxy_bypass(host):
        return None
    proxies = getproxies()
    return proxies.get(url.scheme) or proxies.get("all")
