"""What a function's bytecode says: which names it uses, and which it changes."""

import dis
import re
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

_MUTATORS = re.compile(
    r"add|append|clear|discard|extend|insert|pop|popitem|remove|setdefault|update"
)


class Changes(NamedTuple):
    """The names that are given a new value, and those whose content is changed."""

    assigned: set[str]
    mutated: set[str]


def code_traits(constant: Any) -> object:
    if isinstance(constant, CodeType):
        return constant.co_code.hex(), constant.co_names, list(map(code_traits, constant.co_consts))
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else repr(constant)


def _blocks(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _blocks(constant)


def names_in(code: CodeType) -> tuple[str, ...]:
    return tuple(name for block in _blocks(code) for name in block.co_names)


@lru_cache(maxsize=1024)
def changed_by(code: CodeType) -> Changes:
    if code.co_name.endswith("init__"):
        return Changes(set(), set())
    steps = [step for block in _blocks(code) for step in dis.get_instructions(block)]
    assigned = {
        step.argval
        for step in steps
        if step.opname in ("STORE_GLOBAL", "STORE_ATTR")
        or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
    }
    # In `self.log.append(x)` and `cache[key] = x`, what changes starts where the change does.
    starts = {_start(step) for step in steps if _is_mutation(step)}
    loads = (step for step in steps if step.opname.startswith("LOAD_") and _start(step) in starts)
    return Changes(assigned, {step.argval for step in loads if isinstance(step.argval, str)})


def _is_mutation(step: dis.Instruction) -> bool:
    if step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
        return _MUTATORS.fullmatch(step.argval) is not None
    return step.opname in ("STORE_SUBSCR", "DELETE_SUBSCR")


def _start(step: dis.Instruction) -> object:
    return step.positions and (step.positions.lineno, step.positions.col_offset)
