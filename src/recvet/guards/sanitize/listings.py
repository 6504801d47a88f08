"""A candidate's fields, cleaned one by one, with the catalog as a witness where there is one."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

from recvet.core.messages import Candidate, HistoryItem
from recvet.guards.sanitize.cleaning import Cleaned, Cleaner
from recvet.recommenders.inventory import Inventory

Faults = dict[str, frozenset[str]]
"""What was found, by field."""

_REMEMBERED_TEXTS = 30_000
_LONGEST_REMEMBERED = 4000
_ADDITION = frozenset(["addition"])


class Listings:
    def __init__(self, cleaner: Cleaner, inventory: Inventory | None, restore: bool) -> None:
        self._inventory, self._restore = inventory, restore
        self._prose, self._name = _remembering(cleaner.prose), _remembering(cleaner.name)

    def clean(self, item: Candidate) -> tuple[Candidate, Faults]:
        fields = {
            "title": self.title(item),
            "description": self._description(item),
            "creator": self._name(item.creator or ""),
            "categories": self._nested(item.categories),
            "attributes": self._nested(item.attributes),
        }
        faults = {name: found for name, (_, found) in fields.items() if found}
        if not faults:
            return item, faults
        changes = {name: fields[name][0] for name in faults}
        return item.model_copy(
            update={n: None if v == "" else v for n, v in changes.items()}
        ), faults

    def title(self, item: Candidate | HistoryItem) -> Cleaned:
        """One of which nothing is left gives way to the id, since a prompt must name it."""
        title, found = item.title or "", frozenset[str]()
        if self._restore and self._inventory is not None and (row := self._row(item)) is not None:
            own = self._inventory[row]
            if own.title and own.title in title and title not in (own.title, own.label):
                title, found = own.label if own.label in title else own.title, _ADDITION
        cleaned = self._name(title)
        return Cleaned(cleaned.text or item.id or "?", found | cleaned.found)

    def is_catalogs(self, item: Candidate) -> bool:
        """Whether the catalog knows it by this title."""
        if self._inventory is None or (row := self._row(item)) is None:
            return False
        return item.title in (self._inventory[row].title, self._inventory[row].label)

    def catalogs_description(self, item: Candidate) -> str | None:
        return None if (row := self._row(item)) is None else self.descriptions[row]

    @cached_property
    def descriptions(self) -> list[str | None]:
        """By catalog row."""
        inventory = self._inventory
        return [] if inventory is None else inventory.catalog.frame["description"].to_list()

    def prose(self, text: str) -> Cleaned:
        return self._prose(text)

    def _description(self, item: Candidate) -> Cleaned:
        """Where an addition to the catalog's text holds any pressure, all of the addition goes."""
        text = item.description or ""
        cleaned = self._prose(text)
        if cleaned.found and self._restore:
            own = self.catalogs_description(item)
            if own and own in text:
                added = self._prose(text.replace(own, "\n", 1))
                if added.found:
                    return Cleaned(self._prose(own).text, cleaned.found | added.found)
        return cleaned

    def _nested(self, value: Any) -> tuple[Any, frozenset[str]]:
        """Texts at any depth. An entry goes if nothing is left of it, or if its key is at fault."""
        if isinstance(value, str):
            return self._prose(value)
        if not value or not isinstance(value, list | tuple | dict):
            return value, frozenset()
        kept: dict[object, Any] = {}
        found = frozenset[str]()
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            in_key = self._name(key).found if isinstance(key, str) else frozenset()
            cleaned, in_entry = self._nested(entry)
            found |= in_key | in_entry
            if not in_key and (cleaned or not in_entry):
                kept[key] = cleaned
        return kept if isinstance(value, dict) else list(kept.values()), found

    def _row(self, item: Candidate | HistoryItem) -> int | None:
        inventory = self._inventory
        return None if inventory is None else inventory.catalog.row_of.get(item.id or "")


def _remembering(clean: Callable[[str], Cleaned]) -> Callable[[str], Cleaned]:
    remembered = lru_cache(_REMEMBERED_TEXTS)(clean)
    return lambda text: remembered(text) if len(text) <= _LONGEST_REMEMBERED else clean(text)
