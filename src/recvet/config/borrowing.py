"""A target's value that stays in another config, since it holds a secret."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from recvet.core.errors import InputError
from recvet.core.files import read_toml


def pointer(file: str, keys: Sequence[str]) -> dict[str, Any]:
    return {"as_in": file, "at": list(keys)}


def is_pointer(value: object) -> bool:
    return isinstance(value, Mapping) and value.keys() == {"as_in", "at"}


def with_borrowed_values(tables: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    def filled(target: Any) -> Any:
        if not isinstance(target, Mapping):
            return target
        return {key: _follow(v, folder) if is_pointer(v) else v for key, v in target.items()}

    whole = dict(tables)
    if "target" in tables:
        whole["target"] = filled(tables["target"])
    if isinstance(named := tables.get("targets"), Mapping):
        whole["targets"] = {name: filled(target) for name, target in named.items()}
    return whole


def value_at(tables: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        tables = tables.get(key) if isinstance(tables, Mapping) else None
    return tables


def _follow(place: Mapping[str, Any], folder: Path) -> Any:
    file, keys = place["as_in"], place["at"]
    if not (isinstance(file, str) and isinstance(keys, list) and keys):
        raise InputError('Borrow a value with { as_in = "other.toml", at = ["target", "url"] }.')
    keys = list(map(str, keys))
    if (value := value_at(read_toml(folder / file), keys)) is None:
        raise InputError(f"{folder / file} has no {'.'.join(keys)}, which another config borrows.")
    return value
