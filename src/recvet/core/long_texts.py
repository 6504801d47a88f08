"""Reading a long request without holding up the others on the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from recvet.core.messages import Request

_T = TypeVar("_T")

SHORT = 1000
# Not the loop's own threads, which look up host names. Each further one slows the loop down.
_THREADS = ThreadPoolExecutor(4, "recvet-reading")


def characters_in(request: Request) -> int:
    people = (request.user, *(request.group or ()))
    said = sum(len(message.content) for message in request.messages)
    return said + sum(len(person.profile or "") for person in people)


async def aside_if_long(characters: int, read: Callable[[], _T]) -> _T:
    return read() if characters <= SHORT else await asyncio.wrap_future(_THREADS.submit(read))
