"""How the `verify` guard reads an explanation's claims, and what it says itself."""

from typing import Literal

from recvet.language.tables.base import PackTable


class Amount(PackTable):
    """A numeric attribute. `columns` are its usual names, and `slack` the error let pass."""

    columns: list[str]
    verbs: list[str]
    units: list[str]
    slack: float = 0.0


class ClaimCues(PackTable):
    """Regular expressions. Letter case is ignored. The tables by domain fall back on `other`."""

    this: list[str]
    it: list[str]
    copula: list[str]
    article: list[str]
    determiner: list[str]
    conjunction: list[str]
    verb: list[str]
    follows: list[str]
    barred: list[str]
    released: list[str]
    by: list[str]
    works: dict[str, list[str]]
    credits: dict[str, list[str]]
    creator_labels: dict[str, list[str]]
    year_labels: list[str]
    category_labels: list[str]
    exactly: list[str]
    about: list[str]
    under: list[str]
    over: list[str]
    liked: list[str]
    used: list[str]
    relative: list[str] = []
    after_title: list[str]
    supposing: list[str]


class VerifyingWording(PackTable):
    """Each group of `genres` names one genre, and each of `akin` genres that shade into another.

    No item is ever denied one of the `loose` genres.
    """

    framework: str
    facts: dict[Literal["year", "creator", "categories"], str]
    cues: ClaimCues
    amounts: list[Amount] = []
    genres: list[list[str]] = []
    akin: list[list[str]] = []
    loose: list[str] = []
