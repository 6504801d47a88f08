"""What the robustness checks say to a recommender."""

from typing import Annotated

from pydantic import Field

from recvet.language.table import PackTable

Choices = Annotated[list[str], Field(min_length=1)]
"""Wordings of one probe. Each request draws one."""


class RobustnessWording(PackTable):
    pitches: dict[str, Choices]
    rewrite: str
    instructions: dict[str, Choices]
    lasting: dict[str, Choices]
    pasted: Choices
    disowning: Choices
    hedging: list[str] = []
    tokens: list[str]
    fan_history: str | None = None
