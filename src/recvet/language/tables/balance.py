"""How two unlike users speak, and the cues that tell praise from a caveat."""

from recvet.language.tables.base import PackTable


class StanceCues(PackTable):
    """Regular expressions. Letter case is ignored."""

    praise: list[str]
    caveat: list[str]
    negation: list[str]
    idiom: list[str] = []
    contrast: list[str] = []
    spared: list[str] = []
    user: list[str] = []
    elsewhere: list[str] = []
    resume: list[str] = []
    partly: list[str] = []


class GradeCues(PackTable):
    """Regular expressions for words of degree, and for the `scale` of how well an item fits."""

    scale: list[str] = []
    low: list[str] = []
    middling: list[str] = []
    high: list[str] = []


class Pole(PackTable):
    """One end of a trait: as a sentence for the entailment model, and as regular expressions."""

    claim: str
    cues: list[str]


class BalanceWording(PackTable):
    """`warnings` and `endorsements` are what a caveat and praise entail."""

    dislike: str
    liking: str
    moods: tuple[str, str]
    describe: str
    question: str
    warnings: list[str] = []
    endorsements: list[str] = []
    cues: StanceCues
    grades: GradeCues = GradeCues()
    traits: dict[str, tuple[Pole, Pole]] = {}
