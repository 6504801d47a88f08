"""The words in which users say what they want, and what not.

Cues are regular expressions for whole words. Letter case is ignored.
"""

from recvet.language.tables.amounts import AmountWording
from recvet.language.tables.base import PackTable


class StanceCues(PackTable):
    """Where two match at one place, the kind that is listed first here counts."""

    idiom: list[str] = []
    """Sounds like another cue, but means nothing: "why not"."""
    aside: list[str] = []
    """Makes what it goes with no wish at all: "I was born in"."""
    withdraws: list[str] = []
    allows: list[str] = []
    insists: list[str] = []
    """Wants, though it sounds like a no: "nothing but"."""
    excepts: list[str] = []
    unseen: list[str] = []
    dismisses: list[str] = []
    """Takes a wish back if there is one, and else refuses: "instead of"."""
    lacks: list[str] = []
    """Refuses only what follows at once: "without"."""
    refuses: list[str] = []
    wants: list[str] = []
    hints: list[str] = []
    """Wants, unless the clause says otherwise: "anything", as in "no horror or anything old"."""
    likes: list[str] = []
    seen: list[str] = []
    likewise: list[str] = []
    """Says again what was said last: "the same goes for"."""
    narrows: list[str] = []
    """Picks among what was wanted before: "of those"."""
    rest: list[str] = []
    """What is wanted beside a quota: "and the rest"."""
    narrates: list[str] = []
    """After these, a number or a year only tells what happened: "I waited"."""


class YearCues(PackTable):
    """`{when}` stands for a year or a decade."""

    between: list[str]
    before: list[str]
    until: list[str]
    after: list[str]
    since: list[str]
    during: list[str]
    parts: dict[str, tuple[int, int]] = {}
    """Words before a decade, and which of its years they mean."""
    lead: str
    """What may stand before a `{when}`, such as an article."""
    decade_ending: str
    decades: dict[str, int]


class Echoes(PackTable):
    """Rules, said back."""

    wanted: str
    unwanted: str
    liked: str
    seen: str
    named: str
    of_platform: str
    by: str
    year: str
    between: str
    since: str
    until: str
    counted: str
    variety: str
    either: str
    unless: str
    under: str
    most: str
    over: str
    least: str
    exactly: str
    range: str

    def limit(
        self, least: float | None, most: float | None, is_strict: bool, unit: str = ""
    ) -> str:
        if least is None:
            words = self.under if is_strict else self.most
        elif most is None:
            words = self.over if is_strict else self.least
        else:
            words = self.exactly if least == most else self.range
        for name, end in (("{least}", least), ("{most}", most)):
            words = words.replace(name, f"{round(end or 0, 2):.12g}{unit}")
        return words


class Verdicts(PackTable):
    """What the `constraints` guard tells the user. `{rules}` stands for their echoes."""

    following: str
    overruled: str
    too_few: str
    nothing: str
    unmet: str
    hidden_rule: str


class WishWording(PackTable):
    before: StanceCues
    """Anywhere earlier in the clause."""
    after: StanceCues
    """Right after the thing, but for `fillers`."""
    years: YearCues
    echoes: Echoes
    verdicts: Verdicts
    amounts: AmountWording
    clears: dict[str, list[str]]
    """What withdraws every rule on a subject, or "all" rules, or the "last" ones."""
    subjects: dict[str, list[str]]
    """What people call the "years", the "category", the "creator" and a "quota"."""
    variety: list[str]
    """After a count, these ask for so many different categories."""
    indifferent: list[str]
    """What withdraws every rule on a subject or a column, whose name `{name}` stands for."""
    otherwise: list[str]
    """In a message with one of these, indifference leaves the rules as they are."""
    corrects: list[str]
    """After these, a wish replaces even those of its own message."""
    figurative: list[str]
    """Phrases in which a word names nothing of the catalog: "drama queen"."""
    breaks: list[str]
    """Words that open a new clause."""
    connectors: list[str]
    fillers: list[str]
    relatives: list[str] = []
    """Before these, a comma opens no new clause."""
    either: list[str]
    """The connectors that offer a choice."""
    openers: list[str]
    sequels: list[str]
    """With no more than `openers` before it and one of these after it, a thing is a wish."""
    predicates: list[str]
    """With one of these after it, a thing is the subject of a clause."""
    phrase_ends: list[str]
    """Before these, a bare number counts nothing: "under 50 would be good"."""
    pleas: list[str]
    articles: list[str]
    """After a comma, these start afresh: "no horror, a comedy"."""
    adds: list[str]
    """With these, a wish joins the earlier ones, and does not replace them."""
    pronouns: list[str]
    """They stand for the titles that came up last."""
    ordinal: list[str]
    """An entry of the last list, by its `{number}` or by a `{word}` of the `ordinals`."""
    ordinals: list[str]
    title_leads: list[str]
    """After these, even words in lower case may be a title."""
    credits: list[str]
    """After these, a surname is a creator's."""
    works: list[str]
    """And so it is before these."""
    everyday: list[str]
    """Words that name a category only with a capital, and a title only in quotes or dated."""
    endings: dict[str, str]
    """What may end a category's name, and what the catalog would have there."""
    plurals: list[str]
    """What the catalog may have after a name that the user gives in the singular."""
    varieties: list[str]
    """With one of these before it, a name still means the same: "dark blue"."""
    compounds: list[str] = []
    """In a language that writes names together, the cues that may end such a word."""
    columns: list[list[str]]
    """Each group names one usual column. Values of other columns need a cue right beside them."""
    blends: dict[str, list[str]]
    """Words for two categories at once."""
    synonyms: list[list[str]]
    """Each group stands for whichever of its members is a category or a value in the catalog."""
