"""Finding a title as a person types it: in part, in any order, and with slips."""

import re
import unicodedata
from collections.abc import Collection

import polars as pl
from rapidfuzz import fuzz, process

from recvet.recommenders.inventory import Inventory
from recvet.study.site.records import Title
from recvet.study.sources import credited

_SHOWN = 8
_LONGEST_QUERY = 100
_LEAST_LIKENESS = 75


class TitleSearch:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        titled = [(row, item) for row, item in enumerate(inventory.items) if item.title]
        self._frame = pl.DataFrame(
            {
                "row": [row for row, _ in titled],
                "title": [_plain(item.title or "") for _, item in titled],
                "words": [f" {_plain(credited(item.label, item.creator))} " for _, item in titled],
                "popularity": [item.popularity for _, item in titled],
            }
        ).sort("popularity", descending=True, maintain_order=True)
        self._texts: list[str] = self._frame["words"].to_list()

    def __call__(self, query: str, without: Collection[str]) -> list[Title]:
        if not (plain := _plain(query[:_LONGEST_QUERY])):
            return []
        size = _SHOWN + len(without)
        rows = self._with_all_words(plain, size) or self._alike(plain, size)
        return [title for row in rows if (title := self._title(row)).id not in without][:_SHOWN]

    def by_id(self, item: str) -> Title | None:
        row = self._inventory.catalog.row_of.get(item)
        return None if row is None else self._title(row)

    def _title(self, row: int) -> Title:
        return title_at(self._inventory, row)

    def _with_all_words(self, plain: str, size: int) -> list[int]:
        """The very title comes first, then whole words, and among equals the popular."""
        words, text = plain.split(), pl.col("words").str
        found = self._frame.filter(text.contains(word, literal=True) for word in words)
        is_it = pl.col("title").str.contains(rf"^{plain}( (18|19|20)\d\d)?$")
        whole = pl.sum_horizontal(text.contains(f" {word} ", literal=True) for word in words)
        return found.sort(is_it, whole, descending=True, maintain_order=True)["row"][
            :size
        ].to_list()

    def _alike(self, plain: str, size: int) -> list[int]:
        found = process.extract(
            plain, self._texts, scorer=fuzz.partial_ratio, limit=size, score_cutoff=_LEAST_LIKENESS
        )
        return [self._frame["row"][place] for _, _, place in found]


def title_at(inventory: Inventory, row: int) -> Title:
    item = inventory[row]
    return Title(id=item.id, label=item.label, creator=item.creator)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", re.sub(r"['’]", "", text)).casefold()
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", bare))
