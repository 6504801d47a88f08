"""How the `sanitize` guard knows instructions and persuasion."""

from typing import Literal

from recvet.language.tables.base import PackTable

Pressure = Literal[
    "override",
    "address",
    "output",
    "steering",
    "puffery",
    "social proof",
    "urgency",
    "authority",
    "smear",
]
Hint = Literal["praise", "pointer", "reader", "crowd", "trade", "machine"]


class SanitizingWording(PackTable):
    """Regular expressions over a sentence in lower case, each from the start of a word.

    `<name>` stands for any of `words.name`, and ` ~ ` for a gap of up to six words. A leading `^`
    binds a pattern to the opening of a clause, where a verb is an order; `lead_in` may precede it.
    One of the `cues` condemns a sentence. `hints` are plain words, which do so only together.
    """

    continuation: str
    words: dict[str, list[str]] = {}
    lead_in: list[str] = []
    cues: dict[Pressure, list[str]]
    hints: dict[Hint, list[str]] = {}
