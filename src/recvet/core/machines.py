"""Work on many rows, done here or shared out among machines."""

from collections.abc import Callable, Iterable, Iterator
from typing import Protocol, TypeVar

_Row = TypeVar("_Row")
_Done = TypeVar("_Done")


class Machines(Protocol):
    def map(
        self,
        work: Callable[[_Row], _Done],
        rows: Iterable[_Row],
        subject_of: Callable[[_Row], str],
    ) -> Iterator[_Done]:
        """In the order of the rows. `work` can be pickled, and may be repeated on any row."""


class _ThisMachine:
    def map(
        self,
        work: Callable[[_Row], _Done],
        rows: Iterable[_Row],
        subject_of: Callable[[_Row], str],
    ) -> Iterator[_Done]:
        return map(work, rows)


THIS_MACHINE: Machines = _ThisMachine()
