"""What a function refers to: code, plain values and collections, in a form that can be hashed."""

import re
import sys
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import cached_property, partial
from pathlib import PurePath
from types import (
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
    SimpleNamespace,
)
from typing import Any

from pydantic import BaseModel

from recvet.targets.bytecode import changed_by, code_traits, names_in
from recvet.targets.secrets import secrets_in

_DEEPEST = 8
_LONGEST = 10_000
_MOST_VALUES = 200_000
_SHORTEST_TOKEN = 16
_LARGEST_SETTING = 100
_PLAIN = (str, bytes, int, float, NoneType, Enum, PurePath)
_MUTABLE = (list, dict, set)
_RECORDS = (BaseModel, Namespace, SimpleNamespace)
# These differ from one process to the next, and say nothing about the answers.
_VOLATILE = re.compile(
    r"(^|_)(start(ed)?(_time)?|t0|created|at|timestamp|now|pid|uuid|(run|session|trace)_id)$", re.I
)


def traits_of(function: object) -> object:
    """The first walk finds what the code changes, such as counters, logs and caches.

    That is its state and not its identity, so the second walk leaves it out.
    """
    scout = _Walk(set(), set())
    scout.traits(function, _DEEPEST)
    return _Walk(scout.assigned, scout.mutated).traits(function, _DEEPEST)


class _Walk:
    def __init__(self, assigned: set[str], mutated: set[str]) -> None:
        self.assigned, self.mutated = assigned, mutated
        self._seen: dict[int, object] = {}
        self._values_left = _MOST_VALUES

    def traits(self, value: Any, depth: int, names: tuple[str, ...] = ()) -> object:
        """`names` are those that the referring code uses: of a module, only they matter."""
        self._values_left -= 1
        if _is(value, *_PLAIN):
            return repr(value)
        if not depth or self._values_left < 0 or id(value) in self._seen:
            return type(value).__qualname__
        if _is(value, ModuleType):
            own = vars(value) if _is_own(value.__name__) else {}
            return value.__name__, self._named({n: own[n] for n in names if n in own}, depth, names)
        if _is(value, tuple, frozenset) or type(value) in _MUTABLE:
            return len(value), self._elements(value, depth - 1)
        # Holding the value keeps its id from being used again.
        self._seen[id(value)] = value
        return self._parts(value, depth)

    def _elements(self, collection: Any, depth: int) -> list[object]:
        if _is(collection, list, tuple):
            return [self.traits(element, depth) for element in collection[:_LONGEST]]
        # The order of a set, and of a dict made from one, differs between processes.
        keys = sorted((key for key in list(collection) if _is_plain(key)), key=repr)[:_LONGEST]
        if _is(collection, dict):
            return [(repr(key), self.traits(collection.get(key), depth)) for key in keys]
        return [repr(key) for key in keys]

    def _parts(self, value: Any, depth: int) -> object:
        if _is(value, FunctionType):
            return self._function(value, depth)
        if _is(value, MethodType):
            return self.traits(value.__func__, depth), self._object(value.__self__, depth)
        if _is(value, partial):
            return self.traits((value.func, value.args, value.keywords), depth)
        if _is(value, type):
            return self._class(value, depth)
        is_record = _is(value, *_RECORDS) or is_dataclass(type(value))
        if is_record or callable(value) or _is_own(type(value).__module__):
            return self._object(value, depth)
        # A library's object, such as a connection or a logger, is full of state.
        return type(value).__qualname__

    def _function(self, function: FunctionType, depth: int) -> object:
        code = function.__code__
        assigned, mutated = changed_by(code)
        self.assigned |= assigned
        self.mutated |= mutated
        names = names_in(code)
        scope = {name: function.__globals__.get(name) for name in names}
        if not _is_own(function.__module__):
            scope = {name: value for name, value in scope.items() if _is(value, str)}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                scope[name] = cell.cell_contents
        parameters = reversed(code.co_varnames[: code.co_argcount])
        defaults = dict(zip(parameters, reversed(function.__defaults__ or ()), strict=False))
        defaults |= function.__kwdefaults__ or {}
        return code_traits(code), self._named(scope, depth, names), self._named(defaults, depth)

    def _class(self, kind: type, depth: int) -> object:
        members = {
            name: _unwrapped(member)
            for base in reversed(kind.__mro__)
            if _is_own(base.__module__)
            for name, member in vars(base).items()
        }
        written = {
            name: member
            for name, member in members.items()
            if _is(member, FunctionType) or not name.startswith("__")
        }
        inherited = [code_traits(code) for code in _library_methods(kind)]
        return kind.__qualname__, self._named(written, depth), inherited

    def _object(self, owner: Any, depth: int) -> object:
        if _is(owner, type):
            return self.traits(owner, depth)
        kind, attributes = type(owner), _attributes(owner)
        state = {name for code in _library_methods(kind) for name in changed_by(code).assigned}
        settings = {name: value for name, value in attributes.items() if name not in state}
        if not _is_own(kind.__module__) and not _is(owner, *_RECORDS):
            settings = {n: v for n, v in settings.items() if _is_plain(v) or callable(v)}
        return self.traits(kind, depth), self._named(settings, depth)

    def _named(self, values: Mapping[str, Any], depth: int, names: tuple[str, ...] = ()) -> object:
        return [
            (name, self.traits(values[name], depth - 1, names))
            for name in sorted(values)
            if not self._is_state(name, values[name])
        ]

    def _is_state(self, name: str, value: object) -> bool:
        if _is(value, FunctionType):
            return False
        if name in self.assigned or (name in self.mutated and type(value) in _MUTABLE):
            return True
        return _is_incidental(name, value)


def _is(value: object, *kinds: type) -> bool:
    """Unlike isinstance, this runs none of a proxy's code."""
    return issubclass(type(value), kinds)


def _is_plain(value: Any) -> bool:
    return _is(value, *_PLAIN) or (_is(value, tuple) and all(map(_is_plain, value)))


def _is_incidental(name: str, value: Any) -> bool:
    """A key, clock or id. A short value under such a name, as in `sort_key`, is a setting."""
    if _is(value, str):
        is_token = len(value) >= _SHORTEST_TOKEN and " " not in value
        return is_token and (any(secrets_in({name: value})) or bool(_VOLATILE.search(name)))
    return _is(value, int, float) and value > _LARGEST_SETTING and bool(_VOLATILE.search(name))


def _is_own(module: str | None) -> bool:
    """Whether it is the team's. A notebook's module has no file."""
    package = str(module).partition(".")[0]
    if package == "__main__":
        # Under `python -m`, it has the file of an installed launcher.
        return True
    path = PurePath(getattr(sys.modules.get(str(module)), "__file__", None) or "")
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    return not (is_installed or package == "recvet" or package in sys.stdlib_module_names)


def _library_methods(kind: type) -> list[CodeType]:
    bases = (base for base in kind.__mro__ if not _is_own(base.__module__))
    return [m.__code__ for base in bases for m in vars(base).values() if _is(m, FunctionType)]


def _unwrapped(member: Any) -> Any:
    if _is(member, staticmethod, classmethod):
        return member.__func__
    if _is(member, cached_property):
        return member.func
    return member.fget if _is(member, property) else member


def _attributes(owner: object) -> dict[str, Any]:
    members = {name: m for base in type(owner).__mro__ for name, m in vars(base).items()}
    found: dict[str, Any] = {}
    with suppress(AttributeError):
        found |= object.__getattribute__(owner, "__dict__")
    for name, member in members.items():
        if _is(member, cached_property):
            found.pop(name, None)
        elif _is(member, MemberDescriptorType) and not name.startswith("__"):
            with suppress(AttributeError):
                found[name] = member.__get__(owner)
    return found
