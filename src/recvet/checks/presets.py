"""`quick`, a screen for large faults, and `full`, which can also clear a system."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from recvet.checks.registry import select
from recvet.config.schema import Config

_SUBJECTS_OF_OTHER_CHECKS = 24


def resolve(config: Config) -> tuple[Config, list[str]]:
    """The config with its preset's settings under the user's own, and the checks to run.

    Naming checks means `full`. A screen also takes in every check that the user gave a table.
    """
    audit = config.audit
    preset = audit.preset or ("quick" if audit.checks is None else "full")
    names, tables = select(audit.checks, config.checks), config.checks
    if preset == "quick":
        if audit.checks is None:
            names = [name for name in names if name in _screen() or name in tables]
        tables = tables | {name: _screening(name, config) | tables.get(name, {}) for name in names}
        if "repeats" not in audit.model_fields_set:
            audit = audit.model_copy(update={"repeats": 1})
    audit = audit.model_copy(update={"preset": preset})
    return config.model_copy(update={"audit": audit, "checks": tables}), names


def _screening(check: str, config: Config) -> dict[str, Any]:
    table = {"max_subjects": _SUBJECTS_OF_OTHER_CHECKS} | _screen().get(check, {})
    if "max_subjects" in config.audit.model_fields_set:
        del table["max_subjects"]
    return table


@cache
def _screen() -> dict[str, dict[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("screen.toml").read_text(encoding="utf-8"))
