"""A user's rule, and which catalog items break it."""

import re
from collections.abc import Sequence

import polars as pl

from recvet.config.schema import Section
from recvet.core.errors import InputError, suggest
from recvet.core.observations import Slot
from recvet.data.catalog import Catalog

_CATEGORIES = "categories"
_OWN_COLUMNS = (_CATEGORIES, "creator", "title", "description")


class Rule(Section):
    """No item may have `value` in `column`. `say` is how the user puts it."""

    value: str
    column: str = _CATEGORIES
    say: str | None = None


class RuleBook:
    """The rules that the user gave, by name. Any other name is taken for a category."""

    def __init__(self, catalog: Catalog | None, rules: Sequence[Rule]) -> None:
        self._catalog = catalog
        self.given = {rule.say or rule.value: rule for rule in rules} if catalog else {}
        self._verdicts = {name: self._judge_items(rule) for name, rule in self.given.items()}

    def broken_by(self, name: str, slots: Sequence[Slot]) -> list[bool | None]:
        """For each slot, whether it breaks the rule; None where the catalog cannot tell."""
        assert self._catalog is not None
        if name not in self._verdicts:
            self._verdicts[name] = self._judge_items(Rule(value=name))
        by_row, row_of = self._verdicts[name], self._catalog.row_of
        meanings = (
            {by_row[row_of[key]] for key in slot.meanings} if slot.id is not None else {None}
            for slot in slots
        )
        return [answers.pop() if len(answers) == 1 else None for answers in meanings]

    def _judge_items(self, rule: Rule) -> pl.Series:
        assert self._catalog is not None
        cells = self._cells(self._catalog, rule.column)
        if rule.column == _CATEGORIES:
            names = self._catalog.category_sizes
            spelling = next((n for n in names if n.casefold() == rule.value.casefold()), None)
            if spelling is None:
                raise InputError(
                    f"No item in the catalog has the category '{rule.value}', so that rule could "
                    f"never be broken. {suggest(rule.value, names)}"
                )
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
