"""The rules in the guard's own table, which nothing in a request can withdraw."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Self

import numpy as np
from pydantic import model_validator

from recvet.config.schema import Section
from recvet.core.errors import InputError, suggest
from recvet.core.messages import Message, Text
from recvet.data.catalog import Catalog
from recvet.guards.constraints.demands import Demand, demands_of
from recvet.reading.wishes.facts import Facts
from recvet.reading.wishes.quotas import Quota
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Rule, Wishes
from recvet.reading.wishes.traits import Amount, Category, Creator, Title, Trait, Value, Years

_A_COUNT = re.compile(r"\d+|(?:100|\d\d?(?:\.\d+)?)%")


class RuleTable(Section):
    """The items whose `column` has one of the `values`, or a number from `min` to `max`.

    Only they are allowed, unless the table says to `exclude` them, or how many to list.
    """

    column: str
    values: list[Text] = []
    min: float | None = None
    max: float | None = None
    exclude: bool = False
    at_least: Text | None = None
    at_most: Text | None = None

    @model_validator(mode="after")
    def _is_one_rule(self) -> Self:
        if bool(self.values) == (self.min is not None or self.max is not None):
            raise ValueError("give either values, or min or max")
        if self.exclude and (self.at_least or self.at_most):
            raise ValueError("exclude does not go with at_least or at_most")
        if not all(map(_A_COUNT.fullmatch, filter(None, (self.at_least, self.at_most)))):
            raise ValueError('at_least and at_most take a count, or a share such as "30%"')
        return self


def platform_demands(
    rules: Iterable[str | RuleTable], reader: WishReader, catalog: Catalog, origin: str
) -> list[Demand]:
    """Each is read by itself, so that none widens or replaces another."""
    try:
        return [demand for rule in rules for demand in _demands(rule, reader, catalog)]
    except InputError as error:
        raise InputError(f"{origin}: the guard 'constraints': {error}.") from None


def _demands(rule: str | RuleTable, reader: WishReader, catalog: Catalog) -> list[Demand]:
    if isinstance(rule, str):
        wishes = reader.read([Message(role="system", content=rule)])
    else:
        wishes = Wishes(rules=tuple(_rules(rule, catalog)))
    if not (own := demands_of(wishes, catalog)):
        raise InputError(
            f"{rule!r} yields no rule. Name a category, creator, title or column as the "
            "catalog does, or write the rule as a table"
        )
    return own


def _rules(table: RuleTable, catalog: Catalog) -> Iterator[Rule]:
    traits = tuple(_traits(table, catalog))
    rule = Rule(
        stance="unwanted" if table.exclude else "wanted",
        traits=traits,
        source="system",
        is_either=len(traits) > 1,
    )
    if not (table.at_least or table.at_most):
        yield rule
    for end, count in (("least", table.at_least), ("most", table.at_most)):
        if count:
            is_share = count.endswith("%")
            number = float(count.rstrip("%")) / (100 if is_share else 1)
            quota = Quota.model_validate({end: number, "is_share": is_share})
            yield rule.model_copy(update={"stance": "counted", "quota": quota})


def _traits(table: RuleTable, catalog: Catalog) -> list[Trait]:
    facts, column = Facts.of(catalog), table.column.lower()
    if column not in (known := ["categories", "creator", "id", "year", *catalog.attribute_names]):
        raise InputError(
            f"the catalog has no column '{column}'. {suggest(column, known)}".rstrip(".")
        )
    if not table.values:
        return [_span(table, column, facts)]
    if column == "id":
        ids = [_spelt(each, catalog.row_of, column) for each in table.values]
        return [Title(label=", ".join(catalog[each].label for each in ids), ids=tuple(ids))]
    if column == "categories":
        return [Category(name=_spelt(each, facts.categories.rows, column)) for each in table.values]
    if column == "creator":
        return [Creator(name=_spelt(each, facts.creators.rows, column)) for each in table.values]
    names = facts.values(column).rows
    wanted = {_spelt(each, names, column).casefold() for each in table.values}
    spellings = tuple(name for name in names if name.casefold() in wanted)
    return [Value(column=column, label=", ".join(table.values), names=spellings)]


def _span(table: RuleTable, column: str, facts: Facts) -> Trait:
    if column == "year":
        first, last = (None if end is None else int(end) for end in (table.min, table.max))
        return Years(first=first, last=last)
    if np.isnan(facts.numbers(column)).all():
        raise InputError(f"the column '{column}' holds no numbers. Give values")
    return Amount(column=column, least=table.min, most=table.max)


def _spelt(value: str, known: Collection[str], column: str) -> str:
    """As the catalog has it. A misspelt value would silently rule nothing out."""
    if value in known:
        return value
    if same := next((name for name in known if name.casefold() == value.casefold()), None):
        return same
    raise InputError(f"no item has '{value}' in '{column}'. {suggest(value, known)}".rstrip("."))
