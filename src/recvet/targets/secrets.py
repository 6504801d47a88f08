"""Keeping keys out of everything that is stored or shown."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from yarl import URL

from recvet.core.errors import InputError

HIDDEN = "[hidden]"

_SECRET_NAME = re.compile(
    r"key|secret|passw|pwd|auth|credential|signature|^sig$|^code$|token(?!s)", re.IGNORECASE
)
_SECRET_SHAPE = re.compile(r"^(sk|pk|rk|gsk|hf)[-_]|^AIza|^eyJ")
_SHORTEST_SECRET = 4


def from_environment(variable: str, setting: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        # What is not in capitals may be a key, pasted where its variable's name belongs.
        name = variable if variable.isupper() else "that it names"
        raise InputError(f"{setting}: the environment variable {name} is not set. Export it.")
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{setting}: {variable} holds a line break or other stray character.")
    return value


def _is_secret(name: str, value: object) -> bool:
    return isinstance(value, str) and bool(_SECRET_NAME.search(name) or _SECRET_SHAPE.search(value))


def public_url(url: str) -> str:
    parsed = URL(url).with_user(None)
    query = [(n, "hidden" if _is_secret(n, v) else v) for n, v in parsed.query.items()]
    return str(parsed.with_query(query))


def secrets_in_url(url: str) -> list[str]:
    parsed = URL(url)
    in_query = [value for name, value in parsed.query.items() if _is_secret(name, value)]
    return [*in_query, *filter(None, [parsed.password or parsed.user])]


def secrets_in(settings: Mapping[str, Any]) -> Iterator[str]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from secrets_in(value)
        elif isinstance(value, list):
            yield from (secret for element in value for secret in secrets_in({name: element}))
        elif _is_secret(name, value):
            yield value


def public_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A target's table as it may be stored. Names of variables stay, so that a run can resume."""

    def public(name: str, value: Any) -> Any:
        if name.endswith("_env"):
            return value
        if name in ("url", "forget", "fit") and isinstance(value, str):
            return public_url(value)
        if isinstance(value, Mapping):
            return public_settings(value)
        if isinstance(value, list):
            return [public(name, element) for element in value]
        return HIDDEN if _is_secret(name, value) else value

    return {name: public(name, value) for name, value in settings.items()}


class Scrubber:
    """Removes known secrets from text, since servers echo them."""

    def __init__(self, secrets: list[str]) -> None:
        tokens = {*secrets, *(secret.split()[-1] for secret in secrets if secret.strip())}
        spellings = {
            spelling
            for token in tokens
            for spelling in (token, quote(token, safe=""), token.replace("/", "\\/"))
            if len(token) >= _SHORTEST_SECRET
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, HIDDEN)
        return text


def secrets_in_environment() -> list[str]:
    """Values that a user's function may leak in an exception. Short ones are flags, not keys."""
    return [secret for secret in secrets_in(os.environ) if len(secret) >= 8]
