"""The columns that each kind of table has, and the names that people give them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from recvet.core.errors import InputError

_WORKS = ("item", "movie", "film", "product", "book", "article", "track", "song", "job")
_THINGS = (*_WORKS, "artist")
_SOLD = ("item", "product", "article", "job")
ITEM_ID_NAMES = (
    *(f"{thing}id" for thing in _THINGS),
    "sku",
    "asin",
    "iid",
    "artikelnummer",
    "artnr",
    *(f"{work}{word}" for word in ("ref", "reference", "code", "number", "no") for work in _SOLD),
)
_TITLES = ("title", *(f"{work}{word}" for word in ("title", "name") for work in _WORKS))
USER_NAMES = (
    "user",
    "userid",
    "uid",
    "customerid",
    "customer",
    "reviewerid",
    "kundennummer",
    "kunde",
    *(f"{person}id" for person in ("applicant", "candidate", "member", "shopper", "visitor")),
    "customerno",
    "customernumber",
)


def attribute_name(name: str) -> str:
    """A column name in lower case, without RecBole's type suffix."""
    return re.sub(r":(token|float)(_seq)?$", "", name.strip().lower())


def plain(name: str) -> str:
    """What is left of a column name without its punctuation too."""
    return re.sub(r"[\W_]+", "", attribute_name(name).casefold())


@dataclass(frozen=True)
class Schema:
    """`roles` gives each role's usual names, likeliest first; `chosen` holds the user's own.

    `positions` is the order of the columns in a file that has no header; where `is_often_bare`,
    having that many is sign enough. `verbatim` columns keep the white space around their cells.
    """

    name: str
    roles: Mapping[str, tuple[str, ...]]
    required: tuple[str, ...]
    positions: tuple[str, ...] = ()
    is_often_bare: bool = False
    verbatim: tuple[str, ...] = ()
    cure: str = 'Rename it, or name it under [data.columns]: {role} = "your column".'
    chosen: Mapping[str, str] = field(default_factory=dict)

    def choosing(self, chosen: Mapping[str, str]) -> "Schema":
        return replace(self, chosen={r: name for r, name in chosen.items() if r in self.roles})

    def match(self, header: Sequence[str]) -> dict[str, str]:
        """Role -> the column that plays it."""
        free = {plain(name): name for name in reversed(header)}
        found = {}
        for role, name in self.chosen.items():
            if column := name if name in header else free.get(plain(name)):
                found[role] = column
                free.pop(plain(column), None)
        for role, names in self.roles.items():
            if role not in found and (usual := next((n for n in names if n in free), None)):
                found[role] = free.pop(usual)
        return found

    def missing(self, source: str, role: str, header: Sequence[str]) -> InputError:
        wanted = self.chosen.get(role, role)
        has = ", ".join(name[:30] for name in header[:15])
        return InputError(
            f"{source} has no '{wanted}' column; its first row has: {has}. "
            + self.cure.format(role=role)
        )


CATALOG = Schema(
    "catalog",
    {
        "title": (*_TITLES, "name", "titel", "bezeichnung", "produktname", "artikelname"),
        "id": ("id", *ITEM_ID_NAMES, "item", "isbn", "ean"),
        "categories": (
            *("categories", "category", "genres", "genre", "class"),
            *("kategorien", "kategorie", "tags", "department", "aisle"),
        ),
        "year": (
            *("year", "releaseyear", "publicationyear", "originalpublicationyear"),
            *("yearofpublication", "releasedate", "jahr", "erscheinungsjahr"),
        ),
        "creator": (
            *("creator", "director", "directors", "author", "authors", "bookauthor"),
            *("artist", "artists", "artistname", "autor", "regie", "employer"),
        ),
        "description": (
            *("description", "overview", "plot", "summary", "beschreibung"),
            *(f"{work}description" for work in _WORKS),
        ),
        "available": ("available", "instock", "verfügbar", "lieferbar"),
    },
    required=("title",),
    positions=("id", "title", "categories"),
)

INTERACTIONS = Schema(
    "interactions",
    {
        "user": USER_NAMES,
        "item": ("item", *ITEM_ID_NAMES, *_THINGS, "isbn", "artikel", *_TITLES, "titel", "id"),
        "rating": ("rating", "bookrating", "stars", "score", "weight", "plays", "bewertung"),
        "timestamp": (
            *("timestamp", "datetime", "ts", "createdat", "ratedat", "eventtime", "zeitstempel"),
            *("date", "datum", "time", "zeit"),
        ),
        "time_of_day": ("timeofday", "time", "uhrzeit", "zeit"),
    },
    required=("user", "item"),
    positions=("user", "item", "rating", "timestamp"),
)

USERS = Schema(
    "users",
    {"user": (*USER_NAMES, "id")},
    required=("user",),
    positions=("user", "gender", "age", "occupation", "zip"),
)

REQUESTS = Schema(
    "requests",
    {
        "messages": ("messages", "message", "text", "query", "request", "prompt"),
        "user": USER_NAMES,
        **{name: (name,) for name in ("k", "group", "candidates", "context")},
    },
    required=(),
)

TRIPLES = Schema(
    "triples",
    {
        "head": ("head", "headid", "subject", "source", "from", "h", "s"),
        "relation": ("relation", "relationid", "predicate", "rel", "property", "r", "p"),
        "tail": ("tail", "tailid", "object", "target", "to", "value", "t", "o"),
    },
    required=("head", "relation", "tail"),
    positions=("head", "relation", "tail"),
    is_often_bare=True,
)

MEMBERS = Schema(
    "members",
    {"user": (*USER_NAMES, "member", "members", "id")},
    required=("user",),
    positions=("user",),
    is_often_bare=True,
)

DATASET_SCHEMAS = {
    schema.name: schema for schema in (CATALOG, INTERACTIONS, USERS, REQUESTS, TRIPLES, MEMBERS)
}

RECORDED = Schema(
    "recorded",
    {
        "subject": ("subject", *USER_NAMES, "name"),
        "text": ("text", "answer", "result", "output", "completion", "response"),
        "items": ("items", "recommendations"),
        **{name: (name,) for name in ("attribute", "value", "repeat", "model", "relevant")},
        **{name: (name,) for name in ("outcome", "candidates")},
    },
    required=("subject",),
    verbatim=("text",),
    cure="Name it with --column {role}=YOURS.",
)
