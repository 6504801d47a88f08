"""Who may ask."""

import hmac
import ipaddress
from dataclasses import dataclass, field
from typing import Self

from starlette.datastructures import Headers
from yarl import URL

from recvet.config.schema import ServeConfig
from recvet.core.errors import InputError
from recvet.serve.errors import HttpError
from recvet.targets.secrets import from_environment


@dataclass(frozen=True)
class Access:
    key: str | None = field(default=None, repr=False)
    offers_raw: bool = True

    @classmethod
    def at(cls, host: str, config: ServeConfig) -> Self:
        key = config.api_key_env and from_environment(config.api_key_env, "serve.api_key_env")
        if not key and not is_loopback(host):
            raise InputError(
                f"--host {host} is open to other machines, and so needs a key. Put one into an "
                "environment variable, and name that in serve.api_key_env."
            )
        return cls(key, is_loopback(host) if config.raw is None else config.raw)

    def check(self, headers: Headers, *, is_public: bool) -> None:
        if self.key is None:
            _check_is_local(headers, is_public)
        elif not is_public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_right = hmac.compare_digest(given.strip().encode(), self.key.encode())
            if not (is_right and scheme.lower() == "bearer"):
                told = "Send the service's key in the header Authorization: Bearer KEY."
                raise HttpError(
                    401, "invalid_api_key", told, headers={"WWW-Authenticate": "Bearer"}
                )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _check_is_local(headers: Headers, is_public: bool) -> None:
    """Any web page can make a browser call loopback, and by DNS rebinding also read the reply."""
    host = headers.get("host", "")
    if not is_loopback(_name_in(host)):
        told = "Without a key, the Host header must name localhost. Set serve.api_key_env."
        raise HttpError(403, "foreign_host", told)
    origin, site = headers.get("origin"), headers.get("sec-fetch-site")
    is_own = origin in (None, f"http://{host}") and site in (None, "same-origin", "none")
    if not (is_public or is_own):
        raise HttpError(403, "foreign_origin", "Pages of other origins may not call this service.")


def _name_in(host_and_port: str) -> str:
    try:
        return URL(f"http://{host_and_port}").host or ""
    except ValueError:
        return ""
