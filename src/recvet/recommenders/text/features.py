"""All that is learned from text: the model's name, the items' vectors, and the profiles."""

from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationInfo, field_validator

from recvet.core.errors import InputError
from recvet.language.tables.profiling import ProfilingWording
from recvet.recommenders.base import FITTED, Arrays, Parts
from recvet.recommenders.inventory import Inventory
from recvet.recommenders.ranker import RankerSettings
from recvet.recommenders.text.items import item_texts
from recvet.recommenders.text.space import TextSpace
from recvet.recommenders.text.vectors import choose_model, item_vectors
from recvet.recommenders.text.writing import Writer

Cap = Annotated[int, Field(ge=0, strict=True)]

_CAPS = ("item_profiles", "user_profiles", "synthetic_items")


class TextSettings(RankerSettings):
    embeddings: Annotated[bool | str, FITTED] = True
    request_weight: float = Field(3, ge=0)
    item_profiles: Annotated[Cap, FITTED] = 100
    user_profiles: Annotated[Cap, FITTED] = 20

    @field_validator("embeddings")
    @classmethod
    def _beside_config(cls, model: bool | str, info: ValidationInfo) -> bool | str:
        folder = (info.context or {}).get("folder")
        if model and isinstance(model, str) and folder and (folder / model).is_dir():
            return str((folder / model).resolve())
        return model

    @property
    def asks_for_llm(self) -> bool:
        return any(getattr(self, cap) for cap in _CAPS if cap in self.model_fields_set)


@dataclass(frozen=True)
class Features:
    """`model` is None where items are compared by their words alone."""

    model: str | None
    vectors: NDArray[np.float16]
    item_profiles: dict[int, str]
    user_profiles: dict[str, str]

    @classmethod
    async def learn(
        cls, settings: TextSettings, parts: Parts, wording: ProfilingWording, notices: list[str]
    ) -> Self:
        if settings.asks_for_llm and parts.llm is None:
            raise InputError(
                "Profiles and synthetic interactions need a language model. Describe one under "
                '[targets.NAME], and set llm = "NAME".'
            )
        model = choose_model(settings.embeddings, wording.embeddings, notices)
        items: dict[int, str] = {}
        users: dict[str, str] = {}
        if parts.llm is not None:
            writer = Writer(parts, item_texts(parts.inventory.catalog), wording, notices)
            items = await writer.items(settings.item_profiles)
            users = await writer.users(settings.user_profiles)
        texts = item_texts(parts.inventory.catalog, items)
        vectors = item_vectors(model, texts) if model else np.zeros((len(texts), 0), np.float16)
        return cls(model, vectors, items, users)

    @classmethod
    def of(cls, learned: Arrays) -> Self:
        items, users = (
            dict(zip(learned[keys].tolist(), learned[texts].tolist(), strict=True))
            for keys, texts in (("rows", "item_profiles"), ("users", "user_profiles"))
        )
        return cls(str(learned["model"]) or None, learned["vectors"], items, users)

    def arrays(self, inventory: Inventory) -> Arrays:
        """Without the profiles of users who have been forgotten."""
        users = {user: text for user, text in self.user_profiles.items() if inventory.knows(user)}
        return {
            "model": np.array(self.model or ""),
            "vectors": self.vectors,
            "rows": np.array(list(self.item_profiles), np.intp),
            "item_profiles": np.array(list(self.item_profiles.values()), np.str_),
            "users": np.array(list(users), np.str_),
            "user_profiles": np.array(list(users.values()), np.str_),
        }

    def space(self, inventory: Inventory, wording: ProfilingWording) -> TextSpace:
        texts = item_texts(inventory.catalog, self.item_profiles)
        return TextSpace(texts, wording, self.model, self.vectors)
