"""Finding classes by the folder that they lie in, so that a new one is one file."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import walk_packages
from typing import Any


def named_classes(package: str, base: type) -> Iterator[Any]:
    """The subclasses of `base` that give themselves a `name`."""
    for module in walk_packages(import_module(package).__path__, f"{package}."):
        for found in vars(import_module(module.name)).values():
            is_own = isinstance(found, type) and found.__module__ == module.name
            if is_own and issubclass(found, base) and "name" in vars(found):
                yield found
