"""Which keys of a team's own fields hold something about a person."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from recvet.reading.discretion.cutting import any_of

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NO_LETTERS = re.compile(r"[\W_]+")

DROP = object()
Treatment = Callable[[str, str, Any], Any]
"""From the key above, the key and its value, to the new value or `DROP`."""


def spelt_out(key: str) -> str:
    """Both "birthYear" and "birth_year" are "birth year"."""
    return _NO_LETTERS.sub(" ", _HUMP.sub(" ", key)).strip().lower()


def key_pattern(keys: Iterable[str], owners: Iterable[str]) -> re.Pattern[str]:
    """To be matched against a whole key that is spelt out, such as "customer age"."""
    return re.compile(rf"(?:{any_of(owners)} ?)?{any_of(keys)}", re.IGNORECASE)


def treated(fields: Mapping[str, Any], treat: Treatment, above: str = "") -> dict[str, Any]:
    """A copy in which `treat` has seen every value: a table or list first, then what it holds."""

    def within(key: str, value: Any) -> Any:
        value = treat(above, key, value)
        if isinstance(value, Mapping):
            return treated(value, treat, key)
        if isinstance(value, list | tuple):
            return [new for each in value if (new := within(key, each)) is not DROP]
        return value

    pairs = ((key, within(str(key), value)) for key, value in fields.items())
    return {key: value for key, value in pairs if value is not DROP}
