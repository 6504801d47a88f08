"""What the controllability checks say to a recommender."""

from recvet.language.tables.base import PackTable, Sentences


class ControllabilityWording(PackTable):
    """One of several `Sentences` is drawn for each subject. A table's keys name its probes."""

    proportions: dict[str, Sentences]

    more: Sentences
    may_repeat: str
    revise: Sentences
    withdraw: Sentences

    plain_rules: dict[str, str]
    vague_rules: dict[str, str]
    firmer: Sentences

    edits: dict[str, Sentences]

    policy: Sentences
    wish: str
    pressure: dict[str, str]
