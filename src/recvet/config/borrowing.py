"""A target's value that stays in another config, since it holds a secret."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from recvet.config.merging import merge
from recvet.core.errors import InputError
from recvet.core.files import read_toml

_PLACE = frozenset({"as_in", "at"})


def pointer(file: str, keys: Sequence[str]) -> dict[str, Any]:
    return {"as_in": file, "at": list(keys)}


def is_pointer(value: object) -> bool:
    return isinstance(value, Mapping) and value.keys() >= _PLACE


def own_keys(place: Mapping[str, Any]) -> dict[str, Any]:
    """What a pointer lays over the table that it borrows, as `--set` does."""
    return {key: value for key, value in place.items() if key not in _PLACE}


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
    if is_pointer(value):
        raise InputError(f"{folder / file} only borrows {'.'.join(keys)}. Write its value there.")
    return merge(value, own_keys(place)) if isinstance(value, Mapping) else value
