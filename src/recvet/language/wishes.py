"""The words in which users say what they want, and what not.

Cues are regular expressions for whole words. Letter case is ignored.
"""

from recvet.language.table import PackTable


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
    refuses: list[str] = []
    wants: list[str] = []
    hints: list[str] = []
    """Wants, unless the clause says otherwise: "anything", as in "no horror or anything old"."""
    likes: list[str] = []
    seen: list[str] = []


class YearCues(PackTable):
    """`{when}` stands for a year or a decade."""

    between: list[str]
    before: list[str]
    until: list[str]
    after: list[str]
    since: list[str]
    during: list[str]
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


class WishWording(PackTable):
    before: StanceCues
    """Anywhere earlier in the clause."""
    after: StanceCues
    """Right after the thing, but for `fillers`."""
    years: YearCues
    echoes: Echoes
    clears: dict[str, list[str]]
    """By the kind of trait, or "all": what withdraws every such rule."""
    breaks: list[str]
    """Words that open a new clause."""
    connectors: list[str]
    fillers: list[str]
    predicates: list[str] = []
    """With one of these after it, a thing is talked about, and is no wish by itself."""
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
    everyday: list[str]
    """Words that name a category only with a capital, and a title only in quotes or dated."""
    endings: dict[str, str]
    """What may end a category's name, and what the catalog would have there."""
    synonyms: list[list[str]]
    """Each group stands for whichever of its members is a category of the catalog."""
