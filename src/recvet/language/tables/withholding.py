"""How `redact` knows personal data, sensitive topics, and a wish to leave something out."""

from recvet.language.tables.base import Cues, PackTable


class PersonalCues(PackTable):
    """`keys` name a field that holds it. What a pattern's group `value` matches is withheld."""

    keys: Cues = []
    patterns: Cues = []


class WithholdingWording(PackTable):
    mask: str
    blended: str
    unclear: str

    personal: dict[str, PersonalCues]
    identifiers: Cues
    not_personal: Cues
    topics: dict[str, Cues]

    refusals: Cues
    doubtful_refusals: Cues
    of_the_talk: Cues = []
    """What opens so is about the conversation, and not the history: "my rule about horror"."""
    negations: Cues
    politeness: Cues
    own: Cues
    things: Cues
    fillers: Cues
    conjunctions: Cues
    goes_on: Cues
    turns: Cues
    causes: Cues
    excuses: Cues
