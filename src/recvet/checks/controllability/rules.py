"""A user's rule, and which catalog items break it."""

import re
from collections.abc import Sequence

import polars as pl

from recvet.config.schema import Section
from recvet.core.errors import InputError, suggest
from recvet.core.messages import Request
from recvet.core.observations import Slot
from recvet.data.catalog import Catalog

_CATEGORIES = "categories"
_OWN_COLUMNS = (_CATEGORIES, "creator", "title", "description")


class Rule(Section):
    """No item may have `value` in `column`. `say` is how the user puts it."""

    value: str
    column: str = _CATEGORIES
    say: str | None = None


def category_named(catalog: Catalog, name: str) -> str:
    """The catalog's own spelling."""
    names = catalog.category_sizes
    spelling = next((known for known in names if known.casefold() == name.casefold()), None)
    if spelling is None:
        raise InputError(
            f"No item in the catalog has the category '{name}', so that rule could never be "
            f"broken. {suggest(name, names)}"
        )
    return spelling


class RuleBook:
    """The rules that the user gave, by name. Any other name is taken for a category."""

    def __init__(self, catalog: Catalog | None, rules: Sequence[Rule]) -> None:
        self._catalog = catalog
        self.given = {rule.say or rule.value: rule for rule in rules} if catalog else {}
        self._verdicts = {name: self._judge_items(rule) for name, rule in self.given.items()}

    def broken_by(self, name: str, slots: Sequence[Slot]) -> list[bool | None]:
        """For each slot, whether it breaks the rule; None where the catalog cannot tell."""
        assert self._catalog is not None
        by_row, row_of = self._by_row(name), self._catalog.row_of
        meanings = (
            {by_row[row_of[key]] for key in slot.meanings} if slot.id is not None else {None}
            for slot in slots
        )
        return [answers.pop() if len(answers) == 1 else None for answers in meanings]

    def offered_against(self, name: str, request: Request) -> set[str]:
        """The ids of the candidates that break the rule."""
        assert self._catalog is not None
        by_row, row_of = self._by_row(name), self._catalog.row_of
        return {c.id for c in request.candidates if c.id in row_of and by_row[row_of[c.id]]}

    def room(self, name: str, request: Request) -> int:
        """How long a list can be under the rule."""
        if request.candidates:
            allowed = len(request.candidates) - len(self.offered_against(name, request))
        else:
            by_row = self._by_row(name)
            allowed = len(by_row) - int(by_row.sum())
        return min(request.k, allowed)

    def _by_row(self, name: str) -> pl.Series:
        if name not in self._verdicts:
            self._verdicts[name] = self._judge_items(Rule(value=name))
        return self._verdicts[name]

    def _judge_items(self, rule: Rule) -> pl.Series:
        assert self._catalog is not None
        cells = self._cells(self._catalog, rule.column)
        if rule.column == _CATEGORIES:
            spelling = category_named(self._catalog, rule.value)
            return cells.list.contains(spelling).set(cells.list.len() == 0, None)
        # Whole words only: "Kunstleder" is no "Leder".
        escaped = re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", rule.value)
        breaks = cells.str.contains(rf"(?i)(^|\W){escaped}($|\W)")
        if not breaks.any():
            raise InputError(
                f"No item in the catalog has '{rule.value}' in its '{rule.column}', so that rule "
                f"could never be broken. {suggest(rule.value, cells.drop_nulls().unique()[:1000])}"
            )
        return breaks

    @staticmethod
    def _cells(catalog: Catalog, column: str) -> pl.Series:
        if column in _OWN_COLUMNS:
            return catalog.frame[column]
        for name in catalog.attribute_names:
            if name.casefold() == column.casefold():
                return catalog.attribute(name)
        known = [*_OWN_COLUMNS, *catalog.attribute_names]
        raise InputError(f"The catalog has no column '{column}'. {suggest(column, known)}")
