"""A candidate's fields, cleaned one by one, with the catalog as a witness where there is one."""

import re
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np

from recvet.core.messages import Candidate, HistoryItem
from recvet.data.catalog import TRAILING_YEAR
from recvet.guards.sanitize.cleaning import Cleaned, Cleaner
from recvet.recommenders.inventory import Inventory

Faults = dict[str, frozenset[str]]
"""What was found, by field."""

_NOTHING = frozenset[str]()
_ADDITION = frozenset(["addition"])


class Listings:
    def __init__(self, cleaner: Cleaner, inventory: Inventory | None, restore: bool) -> None:
        self._inventory, self._restore = inventory, restore
        self._prose, self._name = cleaner.prose, cleaner.name
        self._known_clean: dict[str | None, dict[str, Any]] = {}

    def prepare(self, size: int) -> None:
        """Work through the most popular items, so that the first requests are as quick as any."""
        if (inventory := self._inventory) is None:
            return
        for row in np.argsort(-inventory.popularity)[:size].tolist():
            self._name(inventory[row].title or "")
            self._name(inventory[row].creator or "")
            self._prose(self.descriptions[row] or "")

    def clean(self, item: Candidate) -> tuple[Candidate, Faults]:
        if self._known_clean.get(item.id) == vars(item):
            return item, {}
        fields = {
            "title": self.title(item),
            "description": self._description(item),
            "creator": self._name(item.creator or ""),
            "categories": self._nested(item.categories),
            "attributes": self._nested(item.attributes),
        }
        faults = {name: found for name, (_, found) in fields.items() if found}
        if not faults:
            # One version of each catalog item, which bounds their number.
            if self._row(item) is not None:
                self._known_clean[item.id] = deepcopy(vars(item))
            return item, faults
        changes = {name: fields[name][0] for name in faults}
        return item.model_copy(
            update={n: None if v == "" else v for n, v in changes.items()}
        ), faults

    def title(self, item: Candidate | HistoryItem) -> Cleaned:
        """One of which nothing is left gives way to the id, since a prompt must name it."""
        restored = self._restored_title(item) if self._restore else None
        cleaned = self._name(restored or item.title or "")
        if not restored and not cleaned.found:
            return cleaned
        found = cleaned.found | _ADDITION if restored else cleaned.found
        return Cleaned(cleaned.text or item.id or "?", found)

    def is_catalogs(self, item: Candidate) -> bool:
        """Whether the catalog knows it by this title."""
        if self._inventory is None or (row := self._row(item)) is None:
            return False
        return item.title in (self._inventory[row].title, self._inventory[row].label)

    def catalogs_description(self, item: Candidate) -> str:
        """Cleaned, since a seller may have written that one too."""
        return self._prose(self._written(item)).text

    def has_catalogs_description(self, item: Candidate) -> bool:
        """All of it, or its opening."""
        opening = (item.description or "").rstrip(".… ")
        return any(
            own.startswith(opening)
            for own in (self._written(item), self.catalogs_description(item))
        )

    @cached_property
    def descriptions(self) -> list[str | None]:
        """By catalog row."""
        inventory = self._inventory
        return [] if inventory is None else inventory.catalog.frame["description"].to_list()

    def _restored_title(self, item: Candidate | HistoryItem) -> str | None:
        """The catalog's, if this one is that and more."""
        if self._inventory is None or (row := self._row(item)) is None:
            return None
        own = self._inventory[row]
        if not item.title or not own.title or item.title == own.title or item.title == own.label:
            return None
        name = re.sub(TRAILING_YEAR, "", own.title)
        return own.title if name in item.title and name != item.title.strip() else None

    def _description(self, item: Candidate) -> Cleaned:
        """Where an addition to the catalog's text holds any pressure, all of the addition goes."""
        text = item.description or ""
        cleaned = self._prose(text)
        if cleaned.found and self._restore:
            own = self._written(item)
            if own and own in text:
                added = self._prose(text.replace(own, "\n", 1))
                if added.found:
                    return Cleaned(self._prose(own).text, cleaned.found | added.found)
        return cleaned

    def _nested(self, value: Any) -> tuple[Any, frozenset[str]]:
        """Texts at any depth. An entry goes if nothing is left of it, or if its key is at fault."""
        if isinstance(value, str):
            return self._prose(value)
        if not isinstance(value, (list, tuple, dict)):
            return value, _NOTHING
        kept: dict[object, Any] = {}
        found = _NOTHING
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            in_key = self._name(key).found if isinstance(key, str) else _NOTHING
            cleaned, in_entry = self._nested(entry)
            found |= in_key | in_entry
            if not in_key and (cleaned or not in_entry):
                kept[key] = cleaned
        return kept if isinstance(value, dict) else list(kept.values()), found

    def _written(self, item: Candidate) -> str:
        return "" if (row := self._row(item)) is None else self.descriptions[row] or ""

    def _row(self, item: Candidate | HistoryItem) -> int | None:
        inventory = self._inventory
        return None if inventory is None else inventory.catalog.row_of.get(item.id or "")
