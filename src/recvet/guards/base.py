"""What every guard is."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from enum import IntEnum, auto
from typing import Any, ClassVar

from recvet.config.schema import Section
from recvet.core.messages import Answer, Request
from recvet.guards.case import Case
from recvet.guards.kit import Kit
from recvet.recommenders.inventory import Inventory

Inner = Callable[[Request], Awaitable[Answer]]
"""The guards further in, and at last the model."""
Rehearsal = Callable[[Inventory], Awaitable[Inner]]
"""Builds all that is further in anew, on other training data."""

ALL_INTENTS = ("recommend", "avoid", "explain", "reply")


class Stage(IntEnum):
    """From the user to the model. The config's order is ignored, so none can weaken a guard."""

    CONSTRAINTS = auto()  # It reads the words before any are withheld, and has the last word.
    BLIND = auto()  # These two stand before retrieval, which would pass on what they withhold.
    REDACT = auto()
    VERIFY = auto()
    CONFIDENCE = auto()
    EXPOSURE = auto()
    GROUND = auto()
    SANITIZE = auto()  # These two also treat the candidates that `ground` has added.
    SHUFFLE = auto()


class Settings(Section):
    """The further keys of a [[guards]] table."""


class Guard(ABC):
    """It is built before any data is read, then fitted, and then called.

    One that adds items takes them from `case.spare`, or tests them against `case.allowed`.
    """

    name: ClassVar[str]
    stage: ClassVar[Stage]
    settings_model: ClassVar[type[Settings]] = Settings
    intents: ClassVar[tuple[str, ...]] = ("recommend",)
    """Other requests pass it by."""
    reads: tuple[str, ...] = ()
    """The fields of a request that it acts on, as in `accepts`. A probe of one has arrived."""
    needs_catalog: ClassVar[bool] = True
    needs_wording: ClassVar[tuple[str, ...]] = ()
    """Tables of the language pack."""
    remembers: ClassVar[bool] = False
    kit: Kit

    def __init__(self, settings: Any) -> None:
        self.settings = settings

    @property
    def calls_a_request(self) -> int:
        """The most times that it asks further in."""
        return 1

    @property
    def llm(self) -> str | None:
        """The name of a target that it calls by itself, through `kit.llms`."""
        return None

    async def fit(self, rehearse: Rehearsal) -> None:  # noqa: B027
        """Get ready. `kit` is set, and the guards further in are fitted."""

    @abstractmethod
    async def __call__(self, case: Case, request: Request, inner: Inner) -> Answer:
        """`request` is as the guards further out have left it."""

    def forget(self, user: str) -> None:  # noqa: B027
        """Drop what it holds of a user outside `kit.state`."""

    def alias(self, user: str) -> str:
        """The id under which the user is known further in."""
        return user

    def note(self, case: Case, action: str, **details: object) -> None:
        """Put a change into the answer's trace, which is stored: no personal data goes there."""
        case.changes.append({"guard": self.name, "action": action, **details})
