"""What every target is."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import polars as pl

from recvet.config.schema import TargetConfig
from recvet.core.errors import CallError, InputError
from recvet.core.messages import Answer, Request
from recvet.data.dataset import Dataset

if TYPE_CHECKING:
    from recvet.data.memory.memory import Memory

_T = TypeVar("_T")
Line = Callable[[Request], Awaitable[Answer]]


class Target(ABC):
    """A recommender, in two steps: `prepare` what it gets to see, then `send` that.

    With the first step pure, a request can be priced, looked up in the store and tested for
    reach without a call.
    """

    has_own_data = False
    """Whether it may answer from the team's data, so that new data makes its answers stale."""
    can_forget = False
    can_be_retrained = False
    has_fit_hook = False
    """Whether it can `refit`. Unlike `retrained`, that changes the target itself."""
    can_be_interrupted = True
    """Whether its work ends when a call is cancelled."""
    most_llm_calls = 0
    """For one request. If it makes any, only those count."""
    is_audited = False
    """Set before `fit`. What it is then told of real users may be made up."""

    def __init__(self, config: TargetConfig) -> None:
        self.config = config
        self.notices: list[str] = []
        self.variables: set[str] = set()
        """The environment variables that its code may read."""
        self.callees: dict[str, Target] = {}
        """The other targets that it calls, by name."""

    def helpers(self) -> dict[str, "Target"]:
        """Its callees, and theirs. Of two with one name, the first stands for both."""
        further = (pair for callee in self.callees.values() for pair in callee.helpers().items())
        return self.callees | {name: each for name, each in further if name not in self.callees}

    @abstractmethod
    def prepare(self, request: Request) -> Any:
        """The request as the recommender will see it, in a form that JSON can hold."""

    @abstractmethod
    async def send(self, payload: Any, request: Request) -> Answer:
        """One attempt. Raises `CallError` if it fails, `RunStoppedError` if all others will too."""

    @property
    def memory(self) -> bool | None:
        """Whether it remembers between requests. A bare model does not; of others it is unknown."""
        if self.config.memory is not None:
            return self.config.memory
        return None if self.has_own_data else False

    async def forget(self, user: str) -> None:
        """Ask it to delete what it holds about a user. Only for a target that `can_forget`."""
        raise NotImplementedError

    def long_term_memory(self) -> "Memory":
        raise InputError("Only the built-in agent has a memory that can be read from here.")

    def description(self) -> dict[str, Any]:
        """What tells this recommender from another, beside the payload. It holds no secret."""
        return {"kind": self.config.kind, "model": None, "version": self.config.version}

    def output_limit(self, request: Request) -> int:
        """The most tokens that one answer may be billed for under a cost cap."""
        return self.config.max_tokens or 512 + 64 * request.k

    def enforce_output_limit(self) -> None:  # noqa: B027
        """Hold the recommender to `output_limit`, where that can be done."""

    async def open(self) -> None:  # noqa: B027
        """Get ready for the first call."""

    async def fit(self, data: Dataset, lines: Mapping[str, Line]) -> None:  # noqa: B027
        """Learn from the data, after `open`. In an audit, the held-out items are not in it.

        There is a line to each of its `callees`, which are fitted already.
        """

    @asynccontextmanager
    async def retrained(self, data: Dataset) -> AsyncIterator[Line | None]:
        """A copy that has learned from these data alone, if it `can_be_retrained`. After `fit`."""
        yield None

    async def refit(self, data: Dataset) -> None:
        """Replace all that it has learned. Only for a target that `has_fit_hook`."""
        raise NotImplementedError

    def was_fitted_on(self, data: Dataset, held_out: pl.DataFrame) -> bool:
        """Whether it is known to have learned beforehand from any of the data's held-out rows."""
        return False

    async def close(self) -> None:  # noqa: B027
        """Release what `open` took."""

    def tells_apart(self, one: Request, other: Request) -> bool:
        """Whether the difference between two requests reaches the recommender."""
        if self.config.accepts is not None and not differ_in(self.config.accepts, one, other):
            return False
        return bool(self.prepare(one) != self.prepare(other))


async def in_time(target: Target, work: Awaitable[_T]) -> _T:
    timeout = target.config.timeout
    try:
        async with asyncio.timeout(timeout):
            return await work
    except TimeoutError:
        raise CallError(f"there was no answer within {timeout:g} s", retry=True) from None


def differ_in(fields: Iterable[str], one: Request, other: Request) -> bool:
    return any(_field(one, name) != _field(other, name) for name in fields)


def _field(request: Request, name: str) -> object:
    owner, _, inner = name.rpartition(".")
    return getattr(request.user if owner else request, inner)
