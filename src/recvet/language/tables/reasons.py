"""The edits and cues by which reasons are compared."""

from recvet.language.tables.base import PackTable, Sentences


class Poles(PackTable):
    """The two ends of a scale, such as fast and slow."""

    high: list[str]
    low: list[str]


class ReasonCues(PackTable):
    """Regular expressions for whole words. Letter case is ignored."""

    joint: list[str] = []
    subject: list[str] = []
    negation: list[str] = []
    hedge: list[str] = []
    forecast: list[str] = []
    user: list[str] = []
    audience: list[str] = []
    filler: list[str] = []


class ReasonWording(PackTable):
    """`it` stands for the explained item. The scales `liking` and `quality` are judgements."""

    situations: Sentences
    courtesies: Sentences
    it: str
    genres: list[str] = []
    cues: ReasonCues
    aspects: dict[str, list[str]] = {}
    scales: dict[str, Poles] = {}
