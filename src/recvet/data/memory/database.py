"""What the two databases have in common."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from recvet.core.errors import InputError

SECONDS_OF_PATIENCE = 5

_T = TypeVar("_T")
_THREADS = 8


class StorageError(InputError):
    """The database cannot be used."""


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...

    def __iter__(self) -> Iterator[Any]: ...


class Transaction(Protocol):
    def execute(self, sql: str, values: Sequence[Any] = ..., /) -> Rows:
        """`sql` must suit both databases, and has a `?` for each value."""


class Database(Protocol):
    """It has the tables of a `Layout`. Any thread may use it."""

    def reading(self) -> AbstractContextManager[Transaction]:
        """For one statement."""

    def writing(self, owner: str) -> AbstractContextManager[Transaction]:
        """No other writer for this owner runs meanwhile, in any process."""

    def scrub(self) -> None:
        """Rid the files of what was deleted, as far as that is up to us."""

    def close(self) -> None: ...


class Aside:
    """Does database work on threads of its own, so that the event loop never waits for it."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "recvet-database")
        self._done = 0

    async def __call__(self, work: Callable[[], _T]) -> _T:
        """It waits for as long as the queue moves: a busy database is not one that is down."""
        pending, done_before = asyncio.wrap_future(self._threads.submit(work)), -1
        try:
            while done_before != self._done:
                done_before = self._done
                await asyncio.wait([pending], timeout=SECONDS_OF_PATIENCE)
                if pending.done():
                    result = pending.result()
                    self._done += 1
                    return result
        finally:
            pending.cancel()
        raise StorageError(f"The database gave no answer in {SECONDS_OF_PATIENCE} s.")

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
