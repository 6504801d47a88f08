"""Noticing that a Python target has changed, so that its stored answers are not reused.

This sees code and plain settings, not weights or files. For those there is `version`.
"""

import dis
import inspect
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from recvet.core.hashing import digest

_DEEPEST = 4
_ASSIGNMENTS = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")


def of_module(module: ModuleType, folder: Path) -> str:
    """The module's source, and that of the team's other modules that it draws on."""
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        current = waiting.pop()
        path = Path(getattr(current, "__file__", None) or "")
        is_ours = current is module or (
            folder in path.parents and "site-packages" not in path.parts
        )
        if is_ours and current.__name__ not in sources and path.is_file():
            sources[current.__name__] = path.read_bytes()
            waiting += _modules_used_by(current)
    return digest(sources)


def _modules_used_by(module: ModuleType) -> list[ModuleType]:
    imports = dis.get_instructions(compile(_source(module), "", "exec"))
    names = {step.argval for step in imports if step.opname == "IMPORT_NAME"}
    names |= {f"{module.__package__}.{name}" for name in names}
    by_name = [sys.modules[name] for name in names if name in sys.modules]
    return by_name + [value for value in vars(module).values() if inspect.ismodule(value)]


def _source(module: ModuleType) -> bytes:
    path = Path(module.__file__ or "")
    return path.read_bytes() if path.suffix == ".py" else b""


def of_callable(function: object) -> str:
    """Its bytecode, with the numbers, strings and functions that it refers to."""
    return digest(list(_traits(function, _DEEPEST)))


def _traits(value: Any, depth: int) -> Iterator[object]:
    if isinstance(value, str | bytes | int | float | None):
        yield repr(value)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield value.co_code.hex(), value.co_names
        yield from _traits(value.co_consts, depth)
    elif isinstance(value, tuple):
        for element in value:
            yield from _traits(element, depth)
    elif depth and callable(value):
        yield from _traits(_parts(value), depth - 1)


def _parts(function: Any) -> tuple[Any, ...]:
    if isinstance(function, partial):
        return function.func, function.args, tuple(function.keywords.items())
    if isinstance(function, FunctionType):
        return _function_parts(function)
    owner = function.__self__ if isinstance(function, MethodType) else function
    members = {name: m for kind in type(owner).__mro__ for name, m in vars(kind).items()}
    methods = {name: m for name, m in members.items() if isinstance(m, FunctionType)}
    state = {
        name
        for method_name, method in methods.items()
        if not method_name.endswith("init__")
        for name in _assigned(method.__code__)
    }
    settings = tuple(
        pair for pair in getattr(owner, "__dict__", {}).items() if pair[0] not in state
    )
    return getattr(function, "__name__", None), tuple(methods.values()), settings


def _function_parts(function: FunctionType) -> tuple[Any, ...]:
    code = function.__code__
    scope = {name: function.__globals__.get(name) for name in _names(code)}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            scope[name] = cell.cell_contents
        except ValueError:
            continue
    # What the function assigns to, such as a counter, is its state and not its identity.
    state = set(_assigned(code))
    settings = tuple(value for name, value in sorted(scope.items()) if name not in state)
    defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
    return code, defaults, settings


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _assigned(code: CodeType) -> Iterator[str]:
    return (step.argval for step in dis.get_instructions(code) if step.opname in _ASSIGNMENTS)
