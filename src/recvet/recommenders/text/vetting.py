"""Whether a profile that an LLM wrote may be used.

A dropped profile costs little, since the catalog's own text remains. So this is stricter than the
factuality checks, which must not accuse wrongly, and it shares none of their wording.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from recvet.core.messages import Answer
from recvet.language.tables.profiling import ProfilingWording
from recvet.recommenders.inventory import Inventory, Rows
from recvet.recommenders.text.words import WORD, Stems, any_of

Fault = Literal["unusable", "wrong year", "wrong creator", "wrong category"]

_FEWEST_STEMS = 3
_LEAST_VARIETY = 0.5
_YEARS_OFF = 1
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_CAPITAL = r"[^\W\d_a-zß-ÿ]"
_NAME = rf"{_CAPITAL}[\w.'’-]*(?: {_CAPITAL}[\w.'’-]*)+"
_BETWEEN_NAMES = re.compile(r"[,|;&/]")


class Vetter:
    """`texts` is what the catalog says of each item. A profile may repeat any of that."""

    def __init__(
        self, inventory: Inventory, texts: Sequence[str], wording: ProfilingWording
    ) -> None:
        self._inventory, self._texts, self._stems = inventory, texts, Stems(wording)
        self._credited = re.compile(rf"(?i:{any_of(wording.credits).pattern}) ({_NAME})")
        cells = inventory.catalog.frame["creator"].drop_nulls().unique()
        names = (_plain(name) for cell in cells for name in _BETWEEN_NAMES.split(cell))
        self._creators = {name for name in names if len(name.split()) > 1}
        self._categories = {name: self._stems(name) for name in inventory.catalog.category_sizes}

    def fault(self, profile: str, rows: Rows, prompt: str) -> Fault | None:
        """`rows` are the items that it was written from."""
        items = [self._inventory[row] for row in rows]
        known = " ".join(self._texts[row] for row in rows)
        if self._is_unusable(profile, prompt):
            return "unusable"
        if _has_other_year(profile, known, [item.year for item in items if item.year]):
            return "wrong year"
        if any(item.creator for item in items) and self._has_other_creator(profile, known):
            return "wrong creator"
        own = {category for item in items for category in item.categories}
        named = self._categories_in(profile)
        # Catalogs list few categories, so a further one beside a right one is no error.
        if own and named.isdisjoint(own) and named - self._categories_in(known):
            return "wrong category"
        return None

    def _is_unusable(self, profile: str, prompt: str) -> bool:
        """Nonsense, a loop, an echo of the prompt, or a refusal."""
        words = WORD.findall(profile.casefold())
        return (
            len(self._stems(profile) - self._stems(prompt)) < _FEWEST_STEMS
            or len(set(words)) < _LEAST_VARIETY * len(words)
            or self._inventory.reader.read(Answer(text=profile)).outcome == "refused"
        )

    def _has_other_creator(self, profile: str, known: str) -> bool:
        said = _plain(profile)
        names = [name for name in self._creators if name in said]
        names += map(_plain, self._credited.findall(profile))
        return any(set(name.split()[-1:]) - set(_plain(known).split()) for name in names)

    def _categories_in(self, text: str) -> set[str]:
        stems = self._stems(text)
        return {name for name, own in self._categories.items() if own and own <= stems}


def _has_other_year(profile: str, known: str, years: Iterable[int]) -> bool:
    """Release dates differ between sources, and a story may be set in any year."""
    near = {str(year + off) for year in years for off in range(-_YEARS_OFF, _YEARS_OFF + 1)}
    return bool(near and set(_YEAR.findall(profile)) - near - set(_YEAR.findall(known)))


def _plain(text: str) -> str:
    """Its words between spaces, so that one text is found in another only as whole words."""
    return f" {' '.join(WORD.findall(text.casefold()))} "
