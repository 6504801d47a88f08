"""Keeping secrets out of the batch files, and out of the command that the store remembers."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from recvet.config.loading import parse_assignments
from recvet.runs.exports import Selection
from recvet.targets.secrets import public_settings, secrets_in


def without_secrets(value: Any) -> Any:
    if isinstance(value, list):
        return [without_secrets(part) for part in value if not _is_secret("", part)]
    if isinstance(value, Mapping):
        return {name: without_secrets(v) for name, v in value.items() if not _is_secret(name, v)}
    return value


def _is_secret(name: str, value: object) -> bool:
    return isinstance(value, str) and any(secrets_in({name: value}))


def public_selection(selection: Selection) -> Selection:
    """It finds the same stored answers, because no secret is part of a call's key."""
    assignments = [public for given in selection.assignments for public in _public(given)]
    changes = {"config": selection.config.absolute(), "assignments": assignments}
    return selection.model_copy(update=changes)


def _public(assignment: str) -> list[str]:
    (table,) = parse_assignments([assignment])
    if table.keys().isdisjoint({"target", "targets"}) or public_settings(table) == table:
        return [assignment]
    return list(_as_assignments(public_settings(table)))


def _as_assignments(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in table.items():
        key = prefix + (name if name.isidentifier() else json.dumps(name))
        if isinstance(value, Mapping):
            yield from _as_assignments(value, f"{key}.")
        else:
            yield f"{key}={json.dumps(value)}"
