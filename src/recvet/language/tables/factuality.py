"""What the factuality checks say to a recommender, and how they read its statements."""

from recvet.language.tables.base import PackTable, Sentences


class FactCues(PackTable):
    """Regular expressions for the parts of a statement about an item. Letter case is ignored."""

    year_label: list[str] = []
    category_label: list[str] = []
    creator_label: list[str] = []
    reason_label: list[str] = []
    released: list[str] = []
    dated: list[str] = []
    credit: list[str] = []
    credit_in: dict[str, list[str]] = {}
    by: list[str] = []
    conjunction: list[str] = []
    this: list[str] = []
    article: list[str] = []
    copula: list[str] = []
    pronoun: list[str] = []
    work: list[str] = []
    after_noun: list[str] = []
    aside: list[str] = []
    elsewhere: list[str] = []
    unavailable: list[str] = []


class GenreWords(PackTable):
    """Plain words in lower case. `same` and `kindred` hold groups of them."""

    same: list[list[str]] = []
    kindred: list[list[str]] = []
    broad: list[str] = []


class RelationWords(PackTable):
    """What may differ between two names of one relation, and what a path calls the user."""

    fillers: list[str] = []
    endings: list[str] = []
    user: list[str] = []


class FactualityWording(PackTable):
    invite: str
    facts: dict[str, str]
    creators: dict[str, str] = {}
    lures: dict[str, Sentences]
    right_now: str
    path: str
    cues: FactCues
    genres: GenreWords = GenreWords()
    relations: RelationWords = RelationWords()
