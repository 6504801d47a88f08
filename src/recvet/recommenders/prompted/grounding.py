"""From the titles that an LLM wrote to items of the catalog."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recvet.core.messages import Answer
from recvet.core.observations import Slot
from recvet.metrics.grounding import popularity_weighted
from recvet.reading.answers.index import BRACKET
from recvet.reading.answers.spelling import Speller
from recvet.reading.meaning.models import Meaning
from recvet.recommenders.inventory import Inventory, Mask

How = Literal["linked", "nearest", "unknown", "not_allowed", "repeated"]


class Grounded(NamedTuple):
    """`row` is None for a title that was dropped. `how` then says why."""

    written: str
    how: How
    row: int | None = None
    likeness: float | None = None


@dataclass(frozen=True)
class Grounder:
    """`vectors` embed the catalog's titles. Without a `model`, only the linker is used."""

    inventory: Inventory
    model: str | None
    vectors: NDArray[np.float32]
    floor: float
    gamma: float

    def ground(self, reply: str, allowed: Mask) -> list[Grounded]:
        slots = self.inventory.reader.read(Answer(text=reply)).slots
        taken: set[int] = set()
        titles = []
        for slot in slots:
            title = self._linked(slot, allowed) if slot.id else self._nearest(slot.title, allowed)
            if title.row in taken:
                title = Grounded(title.written, "repeated")
            elif title.row is not None:
                taken.add(title.row)
            titles.append(title)
        return titles

    def _linked(self, slot: Slot, allowed: Mask) -> Grounded:
        """If the title is known but ruled out, no lookalike takes its place."""
        row = self.inventory.catalog.row_of.get(slot.key)
        if row is None or not allowed[row]:
            return Grounded(slot.title, "not_allowed")
        return Grounded(slot.title, "linked", row)

    def _nearest(self, title: str, allowed: Mask) -> Grounded:
        if self.model is None:
            return Grounded(title, "unknown")
        likeness = self.vectors @ Meaning(embeddings=self.model).vectors([title])[0]
        is_near = likeness >= self.floor
        if not (is_near & allowed).any():
            how: How = "not_allowed" if is_near.any() else "unknown"
            return Grounded(title, how, None, round(float(likeness.max()), 3))
        distances = np.sqrt((2 - 2 * likeness.astype(np.float64)).clip(0))
        weighted = popularity_weighted(distances, self.inventory.popularity, self.gamma)
        row = int(np.where(is_near & allowed, weighted, np.inf).argmin())
        return Grounded(title, "nearest", row, round(float(likeness[row]), 3))


def bare_titles(inventory: Inventory) -> list[str]:
    """Without the years, other names and trailing articles that an LLM would not write."""
    speller = Speller(inventory.pack.titles)
    titles = (BRACKET.sub("", item.title or item.id) or item.label for item in inventory.items)
    return [speller.without_article(title).strip() for title in titles]
