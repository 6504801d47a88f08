"""What every built-in recommender is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray

from recvet.config.schema import Section
from recvet.core.messages import MADE_UP, Answer, Item, Request
from recvet.language.tables.recommending import RecommendingWording
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.llm import Llm

Arrays = Mapping[str, NDArray[Any]]
"""All that a model has learned. Numbers and text only, so that it is stored without pickle."""

FITTED = object()
"""In `Annotated`, it marks a setting that a saved recommender cannot change."""


class Settings(Section):
    """The further keys of a builtin target's table."""

    @property
    def asks_for_llm(self) -> bool:
        """Whether the user has set anything that only an LLM can do."""
        return False


@dataclass(frozen=True)
class Parts:
    """What a recommender is built from."""

    inventory: Inventory
    llm: Llm | None = None
    seed: int = 0
    is_audited: bool = False

    def may_remember(self, user: str) -> bool:
        """An audit puts words into real users' mouths, and those must not outlast the request."""
        return not self.is_audited or user.startswith(MADE_UP)


class Builtin(ABC):
    """It is built, then either fitted or restored, and then asked."""

    name: ClassVar[str]
    settings_model: ClassVar[type[Settings]] = Settings
    needs_llm: ClassVar[bool] = False
    most_llm_calls: ClassVar[int] = 0
    """For one request."""
    has_memory: ClassVar[bool] = False
    reads: ClassVar[tuple[str, ...] | None] = None
    """The fields of a request that can change its answer, as in `accepts`. None means all."""

    def __init__(self, settings: Any, parts: Parts) -> None:
        self.settings, self.parts, self.inventory = settings, parts, parts.inventory
        self.notices: list[str] = []
        """What the user should know of the fit."""

    @classmethod
    def llm_calls(cls, settings: Any) -> int:
        """`most_llm_calls`, unless the settings decide it."""
        return cls.most_llm_calls

    @abstractmethod
    async def fit(self) -> None:
        """Learn from the inventory."""

    @abstractmethod
    def learned(self) -> Arrays:
        """What `restore` needs."""

    @abstractmethod
    def restore(self, learned: Arrays) -> None:
        """Become as fitted, without any of the work."""

    @abstractmethod
    async def __call__(self, request: Request) -> Answer:
        """At most K distinct items, all available and new to the user."""

    def forget(self, user: str) -> None:
        self.inventory.forget(user)

    def close(self) -> None:  # noqa: B027
        """Release what it holds open."""

    @property
    def wording(self) -> RecommendingWording:
        assert self.inventory.pack.recommending is not None
        return self.inventory.pack.recommending

    def item(self, row: int, **fields: Any) -> Item:
        known = self.inventory[row]
        return Item(id=known.id, title=known.label, **fields)
