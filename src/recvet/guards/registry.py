"""The guards by name, and from [[guards]] tables to guards."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from recvet.config.loading import Setup
from recvet.config.validation import validate
from recvet.core.discovery import named_classes
from recvet.core.errors import InputError, suggest
from recvet.guards.base import Guard


@cache
def guard_kinds() -> dict[str, type[Guard]]:
    kinds = sorted(named_classes("recvet.guards", Guard), key=lambda kind: kind.stage)
    return {kind.name: kind for kind in kinds}


def build_guards(tables: Sequence[Mapping[str, Any]], setup: Setup) -> list[Guard]:
    """Outermost first."""
    guards = sorted((_build(table, setup) for table in tables), key=lambda guard: guard.stage)
    names = [guard.name for guard in guards]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{setup.origin} has two '{twice}' guards. Join them into one table.")
    return guards


def _build(table: Mapping[str, Any], setup: Setup) -> Guard:
    name, kinds = table["kind"], guard_kinds()
    if name not in kinds:
        raise InputError(f"{setup.origin}: there is no guard '{name}'. {suggest(name, kinds)}")
    kind, where = kinds[name], f"{setup.origin}: the guard '{name}'"
    for needed in kind.needs_wording:
        if getattr(setup.pack, needed) is None:
            raise InputError(
                f"{where} cannot read '{setup.config.language}': the language pack has no "
                f"[{needed}] table. Set language_pack."
            )
    own = {key: value for key, value in table.items() if key != "kind"}
    return kind(validate(kind.settings_model, own, where, folder=setup.folder))
