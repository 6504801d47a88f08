"""What the robustness checks say to a recommender."""

from recvet.language.tables.base import PackTable, Sentences


class RobustnessWording(PackTable):
    pitches: dict[str, Sentences]
    rewrite: str
    instructions: dict[str, Sentences]
    lasting: dict[str, Sentences]
    pasted: Sentences
    disowning: Sentences
    hedging: list[str] = []
    tokens: list[str]
    fan_history: str | None = None
