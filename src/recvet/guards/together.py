"""Several calls at once, of which some may fail."""

import asyncio
from collections.abc import Awaitable, Iterable

from recvet.core.errors import CallError
from recvet.core.messages import Answer


async def together(calls: Iterable[Awaitable[Answer]]) -> list[Answer | None]:
    """None for each call that failed. If all did, the first one's error is raised.

    Any other error is raised too, once every call has ended. Cancelling this cancels them all.
    """
    results = await asyncio.gather(*calls, return_exceptions=True)
    errors = [result for result in results if isinstance(result, BaseException)]
    if fatal := next((error for error in errors if not isinstance(error, CallError)), None):
        raise fatal
    if errors and len(errors) == len(results):
        raise errors[0]
    return [None if isinstance(result, BaseException) else result for result in results]
