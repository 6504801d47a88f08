"""Answers are many and long-lived. At Python's usual pace, sweeping them takes a third of a run."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_PER_SWEEP = 50_000


def sweep_seldom() -> None:
    """For a process of our own. What is left at its end is not swept at all."""
    gc.set_threshold(_OBJECTS_PER_SWEEP)
    atexit.register(gc.freeze)


@contextmanager
def never_swept() -> Iterator[None]:
    """For building what stays until the process ends."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
