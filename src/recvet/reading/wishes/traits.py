"""What a rule can be about. A new kind needs a class here, and a finder."""

import re
from abc import abstractmethod
from math import inf, nextafter
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from recvet.language.pack import fill
from recvet.language.tables.wishes import Echoes
from recvet.reading.wishes.facts import BETWEEN_CREATORS, NO, YES, Facts, Truth

Ends = tuple[float, float]
"""The least and the most. Both are included."""


class _Trait(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: str

    @abstractmethod
    def truth(self, facts: Facts) -> Truth:
        """Where it is unknown, the item satisfies no rule."""

    @abstractmethod
    def in_words(self, echoes: Echoes) -> str: ...

    @property
    def subject(self) -> str:
        """The column that it is about."""
        return self.kind

    @property
    def facet(self) -> str:
        """Wishes of one facet are alternatives, and those of different facets must all be met."""
        return self.subject

    def overlaps(self, other: "Trait") -> bool:
        """Whether a word about one is also a word about the other."""
        return self == other


class _Attribute(_Trait):
    column: str

    @property
    def subject(self) -> str:
        return attribute_subject(self.column)


class Span(_Trait):
    """A range of numbers, which may be open at one end."""

    @property
    @abstractmethod
    def ends(self) -> Ends: ...

    @property
    def facet(self) -> str:
        # "After 1990" and "before 2000" narrow each other, but "80s" and "90s" add up.
        return f"{self.subject} {open_ends(self.ends)}"

    def overlaps(self, other: "Trait") -> bool:
        if not isinstance(other, Span):
            return False
        return other.subject == self.subject and meet(self.ends, other.ends)

    def _within(self, numbers: NDArray[np.float64]) -> Truth:
        least, most = self.ends
        truth = np.where((least <= numbers) & (numbers <= most), np.int8(YES), np.int8(NO))
        truth[np.isnan(numbers)] = 0
        return truth


class Category(_Trait):
    kind: Literal["category"] = "category"
    name: str

    def truth(self, facts: Facts) -> Truth:
        return facts.categories.any_of([self.name])

    def in_words(self, echoes: Echoes) -> str:
        return self.name


class Creator(_Trait):
    kind: Literal["creator"] = "creator"
    name: str

    def truth(self, facts: Facts) -> Truth:
        return facts.creators.any_of([self.name])

    def in_words(self, echoes: Echoes) -> str:
        return fill(echoes.by, name=self.name)


class Years(Span):
    kind: Literal["years"] = "years"
    first: int | None = None
    last: int | None = None

    @property
    def ends(self) -> Ends:
        return -inf if self.first is None else self.first, inf if self.last is None else self.last

    def truth(self, facts: Facts) -> Truth:
        return self._within(facts.years)

    def in_words(self, echoes: Echoes) -> str:
        if self.first is None or self.last is None:
            sentence = echoes.until if self.first is None else echoes.since
        else:
            sentence = echoes.year if self.first == self.last else echoes.between
        return fill(sentence, first=self.first, last=self.last)


class Amount(_Attribute, Span):
    """In the column's own unit. If it `is_strict`, the ends themselves are left out."""

    kind: Literal["amount"] = "amount"
    least: float | None = None
    most: float | None = None
    is_strict: bool = False

    @property
    def ends(self) -> Ends:
        least, most = -inf, inf
        if self.least is not None:
            least = nextafter(self.least, inf) if self.is_strict else self.least
        if self.most is not None:
            most = nextafter(self.most, -inf) if self.is_strict else self.most
        return least, most

    def truth(self, facts: Facts) -> Truth:
        return self._within(facts.numbers(self.column))

    def in_words(self, echoes: Echoes) -> str:
        return f"{self.column} {echoes.limit(self.least, self.most, self.is_strict)}"


class Value(_Attribute):
    """`names` has the catalog's spellings and varieties of it, as "dark blue" is of "blue"."""

    kind: Literal["value"] = "value"
    label: str
    names: tuple[str, ...]

    def truth(self, facts: Facts) -> Truth:
        return facts.values(self.column).any_of(self.names)

    def in_words(self, echoes: Echoes) -> str:
        return f"{self.column} {self.label}"


class Flag(_Attribute):
    """A yes in a column of yes and no."""

    kind: Literal["flag"] = "flag"

    def truth(self, facts: Facts) -> Truth:
        return facts.flags(self.column)

    def in_words(self, echoes: Echoes) -> str:
        return self.column


class Variety(_Trait):
    """Only for a quota, which then counts the list's different categories, and not its items."""

    kind: Literal["variety"] = "variety"

    def truth(self, facts: Facts) -> Truth:
        return -facts.categories.any_of([])

    def in_words(self, echoes: Echoes) -> str:
        return echoes.variety


class Title(_Trait):
    """`ids` has all that the title may mean, the best known first."""

    kind: Literal["title"] = "title"
    label: str
    ids: tuple[str, ...] = Field(min_length=1)

    def truth(self, facts: Facts) -> Truth:
        return facts.among(self.ids)

    def in_words(self, echoes: Echoes) -> str:
        return self.label

    def overlaps(self, other: "Trait") -> bool:
        return isinstance(other, Title) and not set(self.ids).isdisjoint(other.ids)


Trait = Annotated[
    Category | Creator | Years | Amount | Value | Flag | Variety | Title,
    Field(discriminator="kind"),
]


def attribute_subject(column: str) -> str:
    return f"attribute:{column}"


def open_ends(ends: Ends) -> tuple[bool, bool]:
    return ends[0] == -inf, ends[1] == inf


def meet(one: Ends, other: Ends) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def names_in(credit: str | None) -> list[str]:
    """Each creator of an item that has several."""
    return list(filter(None, re.split(BETWEEN_CREATORS, credit or "")))
