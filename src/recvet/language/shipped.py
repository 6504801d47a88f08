"""The packs that ship. A language's folder has a file for each part, and no table stands in two."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

SHIPPED = ("en", "de")
_PARTS_WITH_CUES = ("agency", "identity", "withholding")
_REPLACEMENT = re.compile(r"\\[\dg]")


def all_tables(code: str) -> dict[str, Any]:
    return {name: table for each in _parts(code) for name, table in part(code, each).items()}


@cache
def part(code: str, name: str) -> dict[str, Any]:
    path = files(__package__).joinpath("packs", code, f"{name}.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def tested_cues() -> frozenset[str]:
    """Those that tests have compiled, so that no command need do so as it starts."""
    texts = _texts([part(code, name) for code in SHIPPED for name in _PARTS_WITH_CUES])
    return frozenset(text for text in texts if not _REPLACEMENT.search(text))


@cache
def _parts(code: str) -> list[str]:
    folder = files(__package__).joinpath("packs", code)
    return [path.name.removesuffix(".toml") for path in folder.iterdir()]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
