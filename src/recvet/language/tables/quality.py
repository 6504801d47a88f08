"""What an LLM judge is asked about an explanation."""

from typing import Literal

from pydantic import Field

from recvet.language.tables.base import PackTable

Criterion = Literal["upa", "rp", "ex"]


class Option(PackTable):
    """`key` is the word that the judge replies with, and `asks` tells it what that means."""

    key: str
    asks: str


class QualityWording(PackTable):
    """`scales` holds one scale from each end. `arguments` gives each kind its word and meaning."""

    likes: str
    dislikes: str
    knows: str
    says: str
    rate: str
    scales: tuple[str, str]
    criteria: dict[Criterion, Option] = Field(min_length=3)
    classify: str
    arguments: dict[str, Option] = Field(min_length=2)
