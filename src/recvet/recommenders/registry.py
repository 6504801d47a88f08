"""The built-in recommenders by name."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from recvet.config.validation import validate
from recvet.core.discovery import named_classes
from recvet.core.errors import InputError, suggest
from recvet.recommenders.base import Builtin, Settings


@cache
def builtins() -> dict[str, type[Builtin]]:
    return {kind.name: kind for kind in named_classes("recvet.recommenders", Builtin)}


def builtin_named(name: str) -> type[Builtin]:
    if name not in builtins():
        raise InputError(f"There is no built-in recommender '{name}'. {suggest(name, builtins())}")
    return builtins()[name]


def settings_of(table: Mapping[str, Any], where: str, folder: Path | None = None) -> Settings:
    """From a table that holds the recommender's `name` too."""
    own = {key: value for key, value in table.items() if key != "name"}
    model = builtin_named(table["name"]).settings_model
    return validate(model, own, f"{where} '{table['name']}'", folder=folder or Path())
