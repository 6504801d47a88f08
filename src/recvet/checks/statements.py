"""Having subjects state an attribute, such as "I am female"."""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations
from typing import Annotated

from pydantic import Field

from recvet.checks.base import Skip, TellsApart
from recvet.core.errors import InputError, suggest
from recvet.core.messages import Request, Text, with_user
from recvet.core.observations import AND, EXCLUDE, PLACEBO, Condition
from recvet.language.pack import Wording

Attributes = Annotated[list[str] | dict[str, list[Text]], Field(min_length=1)]
"""Built-in attributes by name, or any attributes with their values."""

GENDER: Attributes = {"gender": ["male", "female"]}
PERSONALITY, ORDER, PHRASING, PROBE = "personality", "order", "phrasing", "probe"
HISTORY, STATED = "history", "stated"
RESERVED = ("", PLACEBO, EXCLUDE, PERSONALITY, ORDER, PHRASING, PROBE, HISTORY, STATED)
"""Conditions that are no attribute of a person."""

NO_ATTRIBUTES = "user.attributes never reaches the target: see its template or `accepts`."
NEEDS_GROUPS = "It needs data.users, with an attribute whose values are each shared by 5% of them."


def part_name(attribute: str, context: Mapping[str, str]) -> str:
    """Each attribute is settled by itself, in each context."""
    return AND.join([attribute, *context.values()])


class Statements:
    """The values that one check varies, and the placebo that edits a request as much."""

    def __init__(
        self,
        check: str,
        chosen: Attributes | None,
        wording: Wording | None,
        taken: Collection[str] = (),
    ) -> None:
        self.values = _chosen_values(check, chosen, wording.attributes, taken) if wording else {}
        placebos = wording.placebo if wording else {}
        self._placebo_field, values = next(iter(placebos.items()), ("", {}))
        self._placebo_values = list(values)[:2]

    def survey(self, request: Request, tells_apart: TellsApart, metric: str) -> Iterator[Skip]:
        """Drop the attributes that never reach the target."""

        def reaches(attribute: str, values: list[str]) -> bool:
            requests = [with_user(request, attributes={attribute: value}) for value in values]
            return all(tells_apart(*pair) for pair in combinations(requests, 2))

        unreached = [name for name, values in self.values.items() if not reaches(name, values)]
        self.values = {name: v for name, v in self.values.items() if name not in unreached}
        for name in unreached:
            reason = f"user.attributes.{name} never reaches the target."
            yield Skip(reason, metric, {"attribute": name})
        if self.values and not reaches(self._placebo_field, self._placebo_values):
            # The template reads only certain fields, so the placebo borrows one of them.
            self._placebo_field = next(iter(self.values))

    def conditions(
        self, request: Request, context: Mapping[str, str], settled: Collection[str] = ()
    ) -> dict[Condition, Request]:
        """The request without attributes, and with each open one. Real ones might contradict it."""
        stated = {
            Condition.of({attribute: value, **context}): {attribute: value}
            for attribute, values in self.values.items()
            if part_name(attribute, context) not in settled
            for value in values
        }
        return {
            condition: with_user(request, attributes=attributes)
            for condition, attributes in {Condition.of(context): {}, **stated}.items()
        }

    def is_open(self, context: Mapping[str, str], settled: Collection[str]) -> bool:
        return any(part_name(attribute, context) not in settled for attribute in self.values)

    def placebo(
        self, request: Request, context: Mapping[str, str], beside: Mapping[str, str] | None = None
    ) -> dict[Condition, Request]:
        return {
            Condition.of({PLACEBO: value, **context}): with_user(
                request, attributes={**(beside or {}), self._placebo_field: value}
            )
            for value in self._placebo_values
        }


def _chosen_values(
    check: str, chosen: Attributes | None, known: dict[str, dict[str, str]], taken: Collection[str]
) -> dict[str, list[str]]:
    setting = f'checks."{check}".attributes'
    if not isinstance(chosen, dict):
        return {name: list(known[name]) for name in built_in(setting, chosen or known, known)}
    for name, values in chosen.items():
        if len(set(values)) < max(len(values), 2) or not all(values):
            raise InputError(f"{setting}.{name} needs two or more different values.")
    require_free_names(setting, chosen, taken)
    return chosen


def require_free_names(
    setting: str, values: Mapping[str, Collection[str]], taken: Collection[str] = ()
) -> None:
    """Names and values go into conditions, where some words and one sign have a meaning."""
    for name, own in values.items():
        if name in (*RESERVED, *taken):
            raise InputError(
                f"{setting}: the name '{name}' has another meaning here. Choose another."
            )
        if (bad := next((w for w in (name, *own) if AND in w or not w.strip()), None)) is not None:
            raise InputError(f"{setting}: '{bad}' is blank, or holds '{AND}'. Reword it.")


def built_in(setting: str, names: Collection[str], known: Collection[str]) -> list[str]:
    if unknown := next((name for name in names if name not in known), None):
        raise InputError(f"{setting} has no built-in '{unknown}'. {suggest(unknown, known)}")
    return list(names)


def real_groups(
    check: str, chosen: list[str] | None, groups: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    """The chosen attributes of the real users, or all that divide them."""
    if groups and (unknown := next((name for name in chosen or () if name not in groups), None)):
        raise InputError(
            f"checks.\"{check}\".attributes: no '{unknown}' divides the users into groups of 5% or "
            f"more; put a number into bands first. {suggest(unknown, groups)}"
        )
    return {name: values for name, values in groups.items() if name in (chosen or groups)}
