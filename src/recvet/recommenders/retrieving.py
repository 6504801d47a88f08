"""Recommenders that start from another one's candidates."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar

from pydantic import ValidationInfo, field_validator

from recvet.recommenders.base import FITTED, Arrays, Builtin, Parts, Settings
from recvet.recommenders.ranker import Ranker
from recvet.recommenders.registry import builtin_named, builtins, settings_of


def require_ranker(table: dict[str, Any]) -> None:
    rankers = sorted(name for name, kind in builtins().items() if issubclass(kind, Ranker))
    if table.get("name") not in rankers:
        raise ValueError(f"its name must be one of {', '.join(rankers)}")


class RetrievingSettings(Settings):
    retriever: Annotated[dict[str, Any] | None, FITTED] = None

    @field_validator("retriever", mode="before")
    @classmethod
    def _names_a_ranker(cls, given: object, info: ValidationInfo) -> object:
        """A name, or a table of a name and its settings."""
        table = {"name": given} if isinstance(given, str) else given
        if isinstance(table, dict):
            require_ranker(table)
            settings_of(table, "retriever", (info.context or {}).get("folder"))
        return table


class Retrieving(Builtin):
    """Unless told otherwise, it retrieves by use where there are interactions, and else by text."""

    settings_model: ClassVar[type[Settings]] = RetrievingSettings

    def __init__(self, settings: Any, parts: Parts) -> None:
        super().__init__(settings, parts)
        usual = "itemknn" if self.inventory.popularity.any() else "embedding"
        table = settings.retriever or {"name": usual}
        own = settings_of(table, "retriever")
        # The LLM is there for this recommender. The retriever spends calls only if it is told to.
        lent = parts if own.asks_for_llm else replace(parts, llm=None)
        retriever = builtin_named(table["name"])(own, lent)
        self.notices = retriever.notices
        assert isinstance(retriever, Ranker)
        self.retriever = retriever

    async def fit(self) -> None:
        await self.retriever.fit()

    def learned(self) -> Arrays:
        return self.retriever.learned()

    def restore(self, learned: Arrays) -> None:
        self.retriever.restore(learned)
