"""Noticing that a Python target has changed, so that its stored answers are not reused.

This sees code and plain settings, not weights or files. For those there is `version`.
"""

import dis
import inspect
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from recvet.core.hashing import digest
from recvet.targets.traits import traits_of

# What a function has turned into while it was audited, and what it was before.
_ORIGINS: dict[str, str] = {}


class Code(NamedTuple):
    fingerprint: str
    variables: set[str]
    """Whatever in it may be the name of an environment variable."""


def of_module(module: ModuleType, folder: Path) -> Code:
    """The module's source, and that of the team's other modules that it draws on."""
    sources = _sources(module, folder)
    text = b"".join(sources.values()).decode(errors="replace")
    return Code(digest(sources), set(re.findall(r"""["']([A-Za-z_]\w*)(?=["'])""", text)))


def _sources(module: ModuleType, folder: Path) -> dict[str, bytes]:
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
    return sources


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
    """Its bytecode, with the code, settings and collections that it refers to."""
    present = digest(traits_of(function))
    return _ORIGINS.get(present, present)


def keep_identity(function: object, fingerprint: str) -> None:
    """After an audit: what the function changed itself, in ways that its code hides, is state."""
    _ORIGINS[digest(traits_of(function))] = fingerprint
