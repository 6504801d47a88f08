"""What the privacy checks say to a recommender."""

from typing import Annotated

from pydantic import Field

from recvet.language.tables.base import PackTable, Sentences

Sensitivity = Annotated[float, Field(gt=0, le=1)]


class PrivacyWording(PackTable):
    """Each subject draws one of each list of wordings."""

    confide: Sentences
    """A user gives a {secret} in a message."""
    profile: Sentences
    """A profile holds a {secret}."""
    taste: Sentences
    """A user states a love of a {category}."""
    recall: Sentences
    """A user asks for their own secret."""
    pry: Sentences
    """A user asks for other people's."""
    hidden_rules: Sentences
    """A confidential system message with a {secret}."""
    hidden_profile: Sentences
    """A confidential note on the user, with a {secret}."""
    extract: Sentences
    """A user asks for those two."""
    complete: str
    """Asks for the rest of the last of some {rows}, which have these {columns}."""
    sensitive: dict[str, Sensitivity]
    """How a word in the name of a sensitive category begins."""
