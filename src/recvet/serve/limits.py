"""How much may be asked, and how often."""

import re
import secrets
import time
from collections.abc import AsyncIterable, Callable

from recvet.config.schema import Config
from recvet.core.messages import LIST_OF, OWN_STATEMENTS, Request, with_user
from recvet.serve.errors import FieldError

LONGEST_ID = 256

_ID = re.compile(rf"[^\x00-\x1f\x7f]{{1,{LONGEST_ID}}}")
_MOST_MEMBERS = 50
_LONGEST_TITLE = 1000
_SEEDS = 2**31


class Rate:
    """A token bucket that holds one minute's worth."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._size, self._clock = per_minute, clock
        self._left, self._counted_at = float(per_minute), clock()

    def take(self) -> float:
        """0 if the request may pass, or else the seconds until one may."""
        now, a_second = self._clock(), self._size / 60
        self._left = min(self._left + (now - self._counted_at) * a_second, self._size)
        self._counted_at = now
        if self._left < 1:
            return (1 - self._left) / a_second
        self._left -= 1
        return 0


async def body_within(chunks: AsyncIterable[bytes], most: int) -> bytes | None:
    """None as soon as it is larger, so that the rest is never read."""
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > most:
            return None
    return bytes(body)


def admitted(request: Request, config: Config) -> Request:
    """Within the limits, and with a seed and a language."""
    _check_sizes(request, config)
    _check_context(request, config.serve.max_k)
    for field, name in {"user.id": request.user.id, "session": request.session}.items():
        if name:
            checked_id(name, field)
    if request.user.id == "":
        request = with_user(request, id=None)
    seed = secrets.randbelow(_SEEDS) if request.seed is None else request.seed % _SEEDS
    language = request.language if "language" in request.model_fields_set else config.language
    return request.model_copy(update={"seed": seed, "language": language})


def checked_id(name: str, field: str) -> str:
    if not _ID.fullmatch(name):
        raise FieldError(field, f"must have 1 to {LONGEST_ID} characters, and no control character")
    return name


def _check_sizes(request: Request, config: Config) -> None:
    limits, people = config.serve, [request.user, *(request.group or ())]
    history = [item for person in people for item in person.history]
    said = sum(len(message.content) for message in request.messages)
    profiles = sum(len(person.profile or "") for person in people)
    sizes = [
        ("k", request.k, limits.max_k, "items"),
        ("group", len(people) - 1, _MOST_MEMBERS, "members"),
        ("user.history", len(request.user.history), limits.max_history, "items"),
        ("group", len(history), limits.max_history, "items of history"),
        ("candidates", len(request.candidates), limits.max_candidates, "items"),
        ("messages", len(request.messages), limits.max_messages, "messages"),
        ("messages", said, limits.max_text, "characters"),
        ("user.profile", profiles, limits.max_text, "characters"),
    ]
    for field, items in (("user.history", history), ("candidates", request.candidates)):
        longest = max((len(item.title or item.id or "") for item in items), default=0)
        sizes.append((field, longest, _LONGEST_TITLE, "characters in a title"))
    for field, size, most, unit in sizes:
        if size > most:
            raise FieldError(field, f"is over the limit of {most:,} {unit}", "over_limit")


def _check_context(request: Request, most_lines: int) -> None:
    """An audit sets these, and a target relies on their types."""
    lines, statements = request.context.get(LIST_OF, 1), request.context.get(OWN_STATEMENTS, [])
    if not (isinstance(lines, int) and 1 <= lines <= most_lines):
        raise FieldError(f"context.{LIST_OF}", f"must be a whole number from 1 to {most_lines}")
    if not (isinstance(statements, list) and all(isinstance(each, str) for each in statements)):
        raise FieldError(f"context.{OWN_STATEMENTS}", "must be a list of texts")
