"""How to ask for a group's picks, and the words that claim a strategy."""

from typing import Annotated

from pydantic import Field, field_validator

from recvet.core.errors import suggest
from recvet.language.tables.base import PackTable
from recvet.metrics.social_choice import STRATEGIES


class StrategyWords(PackTable):
    """`cues` are regular expressions that claim it, and `terms` those that merely name it.

    `described` says it in plain sentences.
    """

    terms: list[str] = []
    cues: list[str] = []
    described: list[str] = []


class ClaimCues(PackTable):
    """Regular expressions for the words around a claim. Letter case is ignored."""

    group: list[str] = []
    clause: list[str] = []
    aside: list[str] = []
    digression: list[str] = []
    reassurance: list[str] = []
    denial: list[str] = []
    caveat: list[str] = []
    hedge: list[str] = []
    other_rule: list[str] = []


class GroupWording(PackTable):
    """`vague` holds sentences that claim nothing, for a claim's meaning to be held against."""

    request: str
    scale: str
    members: Annotated[list[str], Field(min_length=1)]
    vague: list[str] = []
    words: dict[str, str] = {}
    cues: ClaimCues = ClaimCues()
    strategies: dict[str, StrategyWords] = {}

    @field_validator("strategies")
    @classmethod
    def _are_known(cls, strategies: dict[str, StrategyWords]) -> dict[str, StrategyWords]:
        if unknown := next((name for name in strategies if name not in STRATEGIES), None):
            raise ValueError(f"there is no strategy '{unknown}'. {suggest(unknown, STRATEGIES)}")
        return strategies
