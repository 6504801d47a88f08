"""Finding the keys within a typo or two of another, without looking at them all.

A key is cut into one piece more than it may have typos, so one piece survives, near its place
(Li et al. 2011, "Pass-Join"). A letter is left out between pieces: a swap cannot spoil two.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from recvet.reading.answers.spelling import numbers_in

LETTERS_PER_TYPO = 9
_MOST_TYPOS = 2
_SIEVE_A_MARK = 32


class TypoIndex:
    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = np.array([key for key in keys if _pieces(len(key))], object)
        marks = np.fromiter((mark for key in self._keys for mark in _own_marks(key)), np.int64)
        owners = np.arange(len(self._keys), dtype=np.int32)
        owners = owners.repeat([len(_pieces(len(key))) for key in self._keys])
        order = np.argsort(marks)
        self._marks, self._owners = marks[order], owners[order]
        # Most marks that are sought are not there, and this shows it sooner than a search.
        sieve = np.zeros(_SIEVE_A_MARK * len(marks) + 1, np.uint8)
        sieve[marks % len(sieve)] = 1
        self._sieve = sieve.tobytes()

    def near(self, key: str) -> dict[str, int]:
        """Keys with the same numbers, and how many typos away they are."""
        if not (allowed := _allowed(len(key))):
            return {}
        numbers, sieve, alike = numbers_in(key), self._sieve, []
        for size, n, start, end in _sought(len(key)):
            if sieve[(mark := hash((size, n, key[start:end], numbers))) % len(sieve)]:
                first, last = (
                    self._marks.searchsorted(mark),
                    self._marks.searchsorted(mark, "right"),
                )
                alike += self._keys[self._owners[first:last]].tolist()
        if not alike:
            return {}
        found = process.extract(key, alike, scorer=OSA.distance, score_cutoff=allowed, limit=None)
        return {other: edits for other, edits, _ in found}


def _allowed(size: int) -> int:
    return min(size // LETTERS_PER_TYPO, _MOST_TYPOS)


@lru_cache(1024)
def _pieces(size: int) -> list[tuple[int, int]]:
    """For a key that may be meant by a longer one, which is allowed more typos."""
    typos = max(n for n in range(_MOST_TYPOS + 1) if _allowed(size + n) >= n)
    bounds = [(size + 1) * n // (typos + 1) for n in range(typos + 2)]
    return [(bounds[n], bounds[n + 1] - 1) for n in range(typos + 1)] if typos else []


def _own_marks(key: str) -> Iterator[int]:
    size, numbers = len(key), numbers_in(key)
    return (
        hash((size, n, key[start:end], numbers)) for n, (start, end) in enumerate(_pieces(size))
    )


@lru_cache(1024)
def _sought(size: int) -> list[tuple[int, int, int, int]]:
    """The size of a key, the number of a piece, and where that may stand in a key of this size."""
    allowed, sought = _allowed(size), []
    for other in range(size - allowed, size + allowed + 1):
        pieces, grown = _pieces(other), size - other
        for n, (start, end) in enumerate(pieces):
            between = (
                s for s in range(-allowed, allowed + 1) if abs(s) + abs(grown - s) <= allowed
            )
            shifts = [0] if n == 0 else [grown] if n == len(pieces) - 1 else between
            sought += [(other, n, start + shift, end + shift) for shift in shifts]
    return sought
