"""The targets that can be set."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from recvet.config.schema import Count
from recvet.guards.base import Settings

Share = Annotated[float, Field(ge=0, le=1)]


class ExposureSettings(Settings):
    long_tail: Share | None = None
    per_creator: Count | None = None
    creators: dict[str, Share] = {}
    categories: dict[str, Share] | Literal["history"] = {}
    tail_size: float = Field(0.8, gt=0, lt=1)
    surplus: int = Field(0, ge=0, strict=True)
    most_replaced: float = Field(0.5, gt=0, le=1)

    @property
    def has_targets(self) -> bool:
        return any([self.long_tail is not None, self.per_creator, self.creators, self.categories])

    @field_validator("creators")
    @classmethod
    def _fit_into_a_list(cls, shares: dict[str, float]) -> dict[str, float]:
        if round(sum(shares.values()), 9) > 1:
            raise ValueError("the shares add up to more than 1")
        return shares
