"""How to ask for reasons, and the words that tie a reason to the user's history."""

from recvet.language.tables.base import PackTable


class ExplanationWording(PackTable):
    """The lists hold regular expressions. Letter case is ignored."""

    invite: str
    avoid: str
    known: list[str]
    taste: list[str]
    caveat: list[str]
