"""Answers are many and long-lived. At Python's usual pace, sweeping them takes a third of a run."""

import atexit
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

_Self = TypeVar("_Self")
_T = TypeVar("_T")
_P = ParamSpec("_P")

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


def remembered(
    method: Callable[Concatenate[_Self, _P], _T],
) -> Callable[Concatenate[_Self, _P], _T]:
    """A cache that goes with its object. `cache(self.method)` would stay until the next sweep."""
    name = f"_remembered_{method.__name__}"

    @wraps(method)
    def recall(self: _Self, /, *arguments: _P.args, **named: _P.kwargs) -> _T:
        known: dict[object, _T] = vars(self).setdefault(name, {})
        if (key := (arguments, *named.items())) not in known:
            known[key] = method(self, *arguments, **named)
        return known[key]

    return recall
