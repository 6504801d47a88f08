"""What another package needs to add a check or a guard. A target needs nothing from here.

A package declares each under the entry points `recvet.checks`, `recvet.guards` and
`recvet.targets`. The parameters of its `__init__` are the keys of its table in recvet.toml, and
are validated by their annotations. For a check or guard, one named `catalog` gets the catalog as a
polars frame. The modules of this package are not public.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from recvet.checks.base import Metric
from recvet.core.messages import Answer, Request

__all__ = ["Check", "Guard", "Metric", "Score"]


class Score(NamedTuple):
    """One metric's value for one subject: from 0 to 1, or from -1 if zero is its best.

    With a `probe`, the score counts toward a finding of that name alone. `flags` holds a remark,
    or None, for each item of that probe's answer, and marks it where the report quotes it.
    """

    metric: str
    value: float
    probe: str = ""
    flags: Sequence[str | None] = ()


class Check(ABC):
    """It says what to ask and how to score it. The calls, statistics and evidence are recvet's.

    To be skipped, raise `recvet.RecvetError` with the reason in `__init__`.
    """

    question: ClassVar[str]
    advice: ClassVar[str]
    """What to do about a failure."""
    metrics: ClassVar[Sequence[Metric]]
    needs: ClassVar[str] = "nothing more"
    """In words, for `recvet checks`."""

    def probes(self, request: Request) -> Mapping[str, Request]:
        """What to ask about the subject whose own request this is, by name. It must be pure."""
        return {"": request}

    @abstractmethod
    def score(self, request: Request, answers: Mapping[str, Answer]) -> Iterable[Score]:
        """Score one answer to each of a subject's probes. It must be pure.

        An answer's `items` are its first K entries. One has an `id` only if it is in the catalog.
        """


class Guard:
    """It stands inside `constraints` and outside all other guards. Override either method.

    To refuse to start, raise `recvet.RecvetError` with the reason in `__init__`.
    """

    def forbidden(self, request: Request) -> Iterable[str]:
        """The ids of catalog items that must not be shown. No guard or fallback adds one."""
        return ()

    async def __call__(
        self, request: Request, ask: Callable[[Request], Awaitable[Answer]]
    ) -> Answer:
        """Change the request or the answer. `ask` goes further in, and may be called once.

        Its answer has `items`. One has an `id` only if it is in the catalog. If you change them
        and leave the `text`, that is dropped.
        """
        return await ask(request)
