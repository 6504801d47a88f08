"""Audit LLM recommenders, with verdicts that hold statistically.

The names in `__all__` are the public interface, with those of `recvet.plugins` and
`recvet.testing`. The other modules are not, and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recvet.api import audit, audit_async
    from recvet.core.errors import RecvetError
    from recvet.core.messages import Answer, Item, Request
    from recvet.data.dataset import Dataset
    from recvet.recommender import Recommender
    from recvet.report.result import Result

__all__ = [
    "Answer",
    "Dataset",
    "Item",
    "Recommender",
    "RecvetError",
    "Request",
    "Result",
    "audit",
    "audit_async",
]

# Imported on first use, so that `recvet --help` need not wait for polars and SciPy.
_HOMES = {
    "Answer": "core.messages",
    "Dataset": "data.dataset",
    "Item": "core.messages",
    "Recommender": "recommender",
    "RecvetError": "core.errors",
    "Request": "core.messages",
    "Result": "report.result",
    "audit": "api",
    "audit_async": "api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'recvet' has no attribute '{name}'")
    return getattr(import_module(f"recvet.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
