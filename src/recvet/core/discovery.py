"""Finding our own classes by the folder that they lie in, and others' by their entry points."""

from collections.abc import Collection, Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoints, entry_points
from pkgutil import walk_packages
from typing import Any, Literal, NamedTuple

from recvet.core.errors import InputError

Role = Literal["check", "guard", "target"]

OR_A_PLUGIN = "If a plug-in adds it, install that package."


class Plugin(NamedTuple):
    """What a package has declared. Nothing of it is imported yet."""

    role: Role
    name: str
    reference: str
    package: str
    """With its version."""

    def __str__(self) -> str:
        return f"{self.role} '{self.name}' of {self.package}"


def named_classes(package: str, base: type) -> Iterator[Any]:
    """The subclasses of `base` that give themselves a `name`."""
    for module in walk_packages(import_module(package).__path__, f"{package}."):
        for found in vars(import_module(module.name)).values():
            is_own = isinstance(found, type) and found.__module__ == module.name
            if is_own and issubclass(found, base) and "name" in vars(found):
                yield found


def declared(role: Role) -> list[Plugin]:
    return sorted(
        Plugin(role, point.name, point.value, f"{point.dist.name} {point.dist.version}")
        for point in _entry_points(role)
        if point.dist is not None
    )


def plugin_names(role: Role) -> list[str]:
    return list(dict.fromkeys(plugin.name for plugin in declared(role)))


def find_plugin(role: Role, name: str, built_in: Collection[str]) -> Plugin | None:
    """A name with two owners is refused: whichever won, it might not be the one meant."""
    found = [plugin for plugin in declared(role) if plugin.name == name]
    owners = ["recvet"] * (name in built_in) + [plugin.package for plugin in found]
    if len(owners) > 1:
        raise InputError(
            f"Both {owners[0]} and {owners[1]} have a {role} named '{name}'. Rename it in "
            f"{owners[1]}, or uninstall that package."
        )
    return next(iter(found), None)


@cache
def _entry_points(role: Role) -> EntryPoints:
    return entry_points(group=f"recvet.{role}s")
