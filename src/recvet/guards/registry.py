"""The guards by name, and from [[guards]] tables to guards."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from recvet.config.loading import Setup
from recvet.config.validation import validate
from recvet.core.discovery import OR_A_PLUGIN, find_plugin, named_classes, plugin_names
from recvet.core.errors import InputError, suggest
from recvet.guards.base import Guard


@cache
def guard_kinds() -> dict[str, type[Guard]]:
    """Our own, from the user to the model."""
    kinds = sorted(named_classes("recvet.guards", Guard), key=lambda kind: kind.stage)
    return {kind.name: kind for kind in kinds}


def build_guards(tables: Sequence[Mapping[str, Any]], setup: Setup) -> list[Guard]:
    """Outermost first."""
    guards = sorted((_build(table, setup) for table in tables), key=_place)
    names = [guard.name for guard in guards]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{setup.origin} has two '{twice}' guards. Join them into one table.")
    return guards


def _place(guard: Guard) -> tuple[int, bool, str]:
    """A plug-in stands outside our own guard of its stage."""
    return guard.stage, guard.name in guard_kinds(), guard.name


def _kind(name: str, origin: str) -> type[Guard]:
    kinds = guard_kinds()
    if plugin := find_plugin("guard", name, kinds):
        from recvet.plugins.guards import as_guard

        return as_guard(plugin)
    if name not in kinds:
        cure = f"{suggest(name, [*kinds, *plugin_names('guard')])} {OR_A_PLUGIN}"
        raise InputError(f"{origin}: there is no guard '{name}'. {cure}")
    return kinds[name]


def _build(table: Mapping[str, Any], setup: Setup) -> Guard:
    name = table["kind"]
    kind, where = _kind(name, setup.origin), f"{setup.origin}: the guard '{name}'"
    for needed in kind.needs_wording:
        if getattr(setup.pack, needed) is None:
            raise InputError(
                f"{where} cannot read '{setup.config.language}': the language pack has no "
                f"[{needed}] table. Set language_pack."
            )
    own = {key: value for key, value in table.items() if key != "kind"}
    return kind(validate(kind.settings_model, own, where, folder=setup.folder))
