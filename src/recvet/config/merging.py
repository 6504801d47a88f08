"""Laying one table of a config over another."""

from collections.abc import Mapping
from typing import Any


def merge(base: Mapping[str, Any], override: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in override.items():
        if _is_same_kind_of_table(merged.get(key), value):
            value = merge(merged[key], value)
        merged[key] = value
    return merged


def _is_same_kind_of_table(old: object, new: object) -> bool:
    """A target of another kind has other keys, so it replaces the old one whole."""
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return False
    return "kind" not in old or "kind" not in new or old["kind"] == new["kind"]
