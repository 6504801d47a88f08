"""What a rule can be about. A new kind needs a class here, and a finder in `finding`."""

import re
from abc import abstractmethod
from typing import Annotated, Literal

import polars as pl
from pydantic import BaseModel, ConfigDict, Field

from recvet.language.pack import fill
from recvet.language.wishes import Echoes

BETWEEN_CREATORS = r"\s*[,|;]\s*"


class _Trait(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: str

    @abstractmethod
    def holds(self) -> pl.Expr:
        """Over the catalog's frame. Null where it cannot be told, which satisfies no rule."""

    @abstractmethod
    def in_words(self, echoes: Echoes) -> str: ...

    @property
    def facet(self) -> str:
        """Wishes of one facet are alternatives, and those of different facets must all be met."""
        return self.kind

    def overlaps(self, other: "Trait") -> bool:
        """Whether a word about one is also a word about the other."""
        return self == other


class Category(_Trait):
    kind: Literal["category"] = "category"
    name: str

    def holds(self) -> pl.Expr:
        return pl.col("categories").list.contains(pl.lit(self.name)).fill_null(False)

    def in_words(self, echoes: Echoes) -> str:
        return self.name


class Creator(_Trait):
    kind: Literal["creator"] = "creator"
    name: str

    def holds(self) -> pl.Expr:
        name = f"(?:^|{BETWEEN_CREATORS}){pl.escape_regex(self.name)}(?:$|{BETWEEN_CREATORS})"
        return pl.col("creator").cast(pl.String).str.contains(name).fill_null(False)

    def in_words(self, echoes: Echoes) -> str:
        return fill(echoes.by, name=self.name)


class Years(_Trait):
    """Both ends are included."""

    kind: Literal["years"] = "years"
    first: int | None = None
    last: int | None = None

    def holds(self) -> pl.Expr:
        return pl.col("year").is_between(*self._ends)

    def in_words(self, echoes: Echoes) -> str:
        if self.first is None or self.last is None:
            sentence = echoes.until if self.first is None else echoes.since
        else:
            sentence = echoes.year if self.first == self.last else echoes.between
        return fill(sentence, first=self.first, last=self.last)

    @property
    def facet(self) -> str:
        # "After 1990" and "before 2000" narrow each other, but "80s" and "90s" add up.
        return "until" if self.first is None else "since" if self.last is None else "period"

    def overlaps(self, other: "Trait") -> bool:
        if not isinstance(other, Years):
            return False
        return self._ends[0] <= other._ends[1] and other._ends[0] <= self._ends[1]

    @property
    def _ends(self) -> tuple[int, int]:
        return self.first or -9999, self.last or 9999


class Title(_Trait):
    """`ids` has all that the title may mean, the best known first."""

    kind: Literal["title"] = "title"
    label: str
    ids: tuple[str, ...] = Field(min_length=1)

    def holds(self) -> pl.Expr:
        return pl.col("id").is_in(self.ids)

    def in_words(self, echoes: Echoes) -> str:
        return self.label

    def overlaps(self, other: "Trait") -> bool:
        return isinstance(other, Title) and not set(self.ids).isdisjoint(other.ids)


Trait = Annotated[Category | Creator | Years | Title, Field(discriminator="kind")]


def names_in(credit: str | None) -> list[str]:
    """Each creator of an item that has several."""
    return list(filter(None, re.split(BETWEEN_CREATORS, credit or "")))
