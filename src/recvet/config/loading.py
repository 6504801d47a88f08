"""Reading recvet.toml, with `--set` on top."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recvet.config.borrowing import with_borrowed_values
from recvet.config.merging import merge
from recvet.config.schema import TARGET_KINDS, AnyTarget, Config, PluginConfig
from recvet.config.validation import validate
from recvet.core.discovery import OR_A_PLUGIN, plugin_names
from recvet.core.errors import InputError, suggest
from recvet.core.files import read_toml
from recvet.language.pack import Pack, credit_words, pack_tables, shipped_pack

_KEY = r"""[\w-]+|"[^"]+"|'[^']+'"""
_DOTTED_KEY = re.compile(rf"\s*({_KEY})(\.({_KEY}))*\s*")


@dataclass(frozen=True)
class Setup:
    """A config, with the place that it came from and its language pack."""

    config: Config
    pack: Pack
    folder: Path = Path()
    origin: str = "the settings"
    written: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The tables as the user gave them, with the overrides."""

    def target(self, name: str | None = None) -> AnyTarget:
        named = self.config.targets
        if name is not None:
            if name not in named:
                raise InputError(f"{self.origin} has no [targets.{name}]. {suggest(name, named)}")
            return named[name]
        if self.config.target is not None:
            return self.config.target
        if len(named) == 1:
            return next(iter(named.values()))
        cure = f"Add one, or pick from {', '.join(named)} with --target." if named else "Add one."
        raise InputError(f"{self.origin} has no [target] table. {cure}")


def load_setup(source: Path | Mapping[str, Any] | None, *overrides: Mapping[str, Any]) -> Setup:
    if isinstance(source, Path):
        tables, folder, origin = read_toml(source), source.parent, str(source)
    else:
        tables, folder, origin = dict(source or {}), Path(), Setup.origin
    tables = _join_check_names(tables)
    for override in overrides:
        tables = merge(tables, _join_check_names(override))
    if isinstance(base := tables.get("relative_to"), str):
        folder /= base
    config = validate(Config, with_borrowed_values(tables, folder), origin, folder=folder)
    _require_known_kinds(config, origin)
    return Setup(config, load_pack(config), folder, origin, tables)


def _require_known_kinds(config: Config, origin: str) -> None:
    named = {f"targets.{name}": table for name, table in config.targets.items()}
    for key, table in {"target": config.target, **named}.items():
        if isinstance(table, PluginConfig) and table.kind not in plugin_names("target"):
            kinds = ", ".join(map(repr, (*TARGET_KINDS, *plugin_names("target"))))
            raise InputError(f"{origin}: '{key}.kind' must be one of {kinds}. {OR_A_PLUGIN}")


def parse_assignments(assignments: Sequence[str]) -> list[dict[str, Any]]:
    """Read each `key=value` as a line of TOML. A value that is not valid TOML is a string."""
    return [_parse_assignment(assignment) for assignment in assignments]


def _parse_assignment(assignment: str) -> dict[str, Any]:
    key, equals, text = assignment.partition("=")
    if not equals or not _DOTTED_KEY.fullmatch(key):
        raise InputError("--set takes key=value, as in --set audit.max_subjects=50.")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text
    first, *inner = (name.strip("\"'") for name in re.findall(_KEY, key))
    for name in reversed(inner):
        value = {name: value}
    return {first: value}


def load_pack(config: Config) -> Pack:
    if not config.language_pack and not credit_words(config.domain):
        return shipped_pack(config.language)
    custom = read_toml(config.language_pack) if config.language_pack else {}
    tables = pack_tables(config.language, custom, config.domain)
    pack = validate(Pack, tables, str(config.language_pack))
    for name, patterns in pack.cues:
        try:
            re.compile("|".join(patterns))
        except re.error as error:
            raise InputError(
                f"{config.language_pack}: cues.{name} has a bad regular expression: {error}."
            ) from None
    return pack


def _join_check_names(tables: Mapping[str, Any]) -> dict[str, Any]:
    """Accept [checks.fairness.attributes] for [checks."fairness.attributes"]."""
    checks = tables.get("checks")
    if not isinstance(checks, Mapping):
        return dict(tables)
    joined: dict[str, Any] = {}
    for name, table in checks.items():
        if "." not in name and isinstance(table, Mapping):
            joined = merge(joined, {f"{name}.{inner}": value for inner, value in table.items()})
        else:
            joined = merge(joined, {name: table})
    return {**tables, "checks": joined}
