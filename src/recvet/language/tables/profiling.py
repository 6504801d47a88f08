"""What the recommenders that read item text say, and ask their LLM."""

from recvet.language.tables.base import PackTable


class ProfilingWording(PackTable):
    """Each list holds regular expressions. Letter case is ignored."""

    embeddings: str
    """The usual embedding model for the language."""
    fillers: list[str]
    """Words that say nothing of what an item is about."""
    instructions: list[str]
    """Marks of a sentence that is about the answer's form, such as one that asks for reasons."""
    endings: list[str]
    negations: list[str]
    alternatives: list[str]
    """A negation reaches across these, as in "no horror or war"."""
    additions: list[str]
    turns: list[str]
    """A negation ends at these, as in "no horror but comedy"."""
    credits: list[str]
    """What stands before a creator's name."""

    describe_item: str
    describe_user: str
    pick_alike: str

    like_request: str
    like_profile: str
