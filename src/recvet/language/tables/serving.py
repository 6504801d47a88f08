"""What the chat route reads in an app's prompt. Cues are regular expressions for whole words."""

from recvet.language.tables.base import PackTable


class ServingWording(PackTable):
    numbers: dict[str, int]
    counts: list[str]
    """How many items are wanted. `<n>` stands for the number, and `<things>` for the nouns."""
    things: list[str]
    units: list[str]
    """After these, a number counts something else: "3 hours"."""
    reasons: list[str]
    no_reasons: list[str]
    candidates: list[str]
    """In the heading of a list, as are the next two."""
    history: list[str]
    refusals: list[str]
    """With one of these, a list is neither of the two."""
    rating: list[str]
    """`<n>` stands for the rating."""
    nothing: str
