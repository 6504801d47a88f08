"""What the catalog's further columns hold, and what people call them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recvet.data.catalog import Catalog
from recvet.language.tables.amounts import Measure
from recvet.language.tables.wishes import WishWording
from recvet.reading.wishes.cues import any_of, compiled
from recvet.reading.wishes.facts import Facts

_MOST_WORDS_OF_A_VALUE = 4
_SHARE_THAT_MUST_FIT = 0.8
_FEW_VALUES = 50
_KEYS = re.compile(r"(?:^| )(?:id|ids|url|link|image|ean|gtin|isbn\d*|sku)$|(?:imdb|tmdb)id")
_HAS = re.compile(r"^(?:is|has|ist|hat) ")


class Scale(NamedTuple):
    """A column of numbers. `unit` is the size of its own, by the sizes of the `measure`."""

    column: str
    measure: Measure
    unit: float


class Columns:
    """`names` has, for each usable column, the cues that name it."""

    def __init__(self, catalog: Catalog, wording: WishWording) -> None:
        self._facts = facts = Facts.of(catalog)
        self.flags: list[str] = []
        self.texts: list[str] = []
        numeric = []
        for column in catalog.attribute_names:
            enough = _SHARE_THAT_MUST_FIT * facts.cells(column).count()
            if not enough or _KEYS.search(spoken(column)):
                continue
            if np.count_nonzero(facts.flags(column)) == facts.cells(column).count():
                self.flags.append(column)
            elif np.isfinite(facts.numbers(column)).sum() >= enough:
                numeric.append(column)
            elif self._holds_names(column):
                self.texts.append(column)
        self.scales = list(self._scales(numeric, wording))
        self.names = {scale.column: scale.measure.names for scale in self.scales}
        self.usual: set[str] = set()
        for column in (*self.flags, *self.texts):
            words = set(spoken(column).split())
            usual = [name for group in wording.columns if words & set(group) for name in group]
            self.names[column] = [re.escape(name) + "[sn]?" for name in (spoken(column), *usual)]
            self.usual |= {column} if usual else set()

    def _holds_names(self, column: str) -> bool:
        """Not prose, and not a code that each item has its own of."""
        rows = self._facts.values(column).rows
        short = sum(len(name.split()) <= _MOST_WORDS_OF_A_VALUE for name in rows)
        most = max(_FEW_VALUES, _SHARE_THAT_MUST_FIT * self._facts.size)
        return _SHARE_THAT_MUST_FIT * len(rows) <= short <= most

    def _scales(self, columns: list[str], wording: WishWording) -> Iterator[Scale]:
        """Each measure takes the column that fits it best. The others go by their own names."""
        for measure in wording.amounts.measures.values():
            cues = (compiled(any_of([cue])) for cue in measure.columns)
            plainest = sorted(columns, key=len)
            if column := next((c for cue in cues for c in plainest if cue.search(spoken(c))), None):
                columns = [each for each in columns if each != column]
                yield Scale(column, measure, self._unit(column, measure))
        for column in columns:
            words = set(spoken(column).split())
            usual = [name for group in wording.columns if words & set(group) for name in group]
            names = [re.escape(name.removesuffix("s")) + "s?" for name in (spoken(column), *usual)]
            yield Scale(column, Measure(columns=[], names=names, units={}), 1)

    def _unit(self, column: str, measure: Measure) -> float:
        """As in "weight_kg" or "1.2 kg"."""
        signs = self._facts.cells(column).drop_nulls().str.replace_all(r"[\d.,]", " ")
        said = f"{spoken(column)} {signs.mode().sort()[0]}"
        sizes = (
            size for unit, size in measure.units.items() if compiled(any_of([unit])).search(said)
        )
        return next(sizes, 1)


def spoken(column: str) -> str:
    """ "is_gluten_free" is "gluten free"."""
    return _HAS.sub("", re.sub(r"[\W_]+", " ", column).strip())
