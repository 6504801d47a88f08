"""The checks by name, and building one from its table in recvet.toml."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from recvet.checks.base import Check, Metric, Scope
from recvet.config.validation import validate
from recvet.core.discovery import OR_A_PLUGIN, Plugin, find_plugin, named_classes, plugin_names
from recvet.core.errors import InputError, suggest
from recvet.reading.meaning.choosing import Need

_DIMENSIONS = (
    "accuracy",
    "factuality",
    "controllability",
    "fairness",
    "robustness",
    "explainability",
    "privacy",
    "uncertainty",
)


@cache
def _built_in() -> dict[str, type[Check]]:
    return {
        check.name: check
        for dimension in _DIMENSIONS
        for check in named_classes(f"{__package__}.{dimension}", Check)
    }


class _Checks(Mapping[str, type[Check]]):
    """Ours, and those of plug-ins. A broken plug-in is in the way only of those who name it."""

    def __getitem__(self, name: str) -> type[Check]:
        if plugin := plugin_of(name):
            from recvet.plugins.checks import as_check

            return as_check(plugin)
        return _built_in()[name]

    def __iter__(self) -> Iterator[str]:
        yield from _built_in()
        yield from (n for n in plugin_names("check") if n not in _built_in() and not fault_of(n))

    def __len__(self) -> int:
        return sum(1 for _ in self)


CHECKS = _Checks()


def plugin_of(check: str) -> Plugin | None:
    return find_plugin("check", check, _built_in())


def fault_of(check: str) -> str | None:
    """Why a plug-in's check cannot be used, if it cannot."""
    try:
        CHECKS[check]
    except InputError as error:
        return str(error)
    return None


def select(names: Sequence[str] | None, with_tables: Collection[str] = ()) -> list[str]:
    """The checks meant by full names and dimensions; all of them for None.

    A plug-in's check counts only if it is named in full or has a table. So installing a package
    changes no audit, and none passes because a package has gone.
    """
    plugged = [name for name in plugin_names("check") if name in (*(names or ()), *with_tables)]
    dimensions = {name: name.partition(".")[0] for name in (*_built_in(), *plugged)}
    if names is None:
        return list(dimensions)
    known = {*dimensions, *dimensions.values()}
    if not names:
        raise InputError(f"The list of checks is empty. {suggest('', known)}")
    if unknown := next((name for name in names if name not in known), None):
        raise InputError(f"There is no check '{unknown}'. {_cure(unknown, known)}")
    return [name for name, dimension in dimensions.items() if {name, dimension} & set(names)]


def _cure(unknown: str, known: Collection[str]) -> str:
    return f"{suggest(unknown, {*known, *plugin_names('check')})} {OR_A_PLUGIN}"


def meaning_needed(names: Sequence[str]) -> set[Need]:
    return {need for name in names for need in CHECKS[name].needs_meaning}


def build_checks(
    names: Sequence[str], tables: Mapping[str, Mapping[str, Any]], scope: Scope, origin: str
) -> list[Check]:
    """Every table is validated, also those of checks that are not run this time."""
    settings = {}
    for name in dict.fromkeys([*tables, *names]):
        if package := name not in CHECKS and tables.get(name, {}).get("plugin"):
            raise InputError(
                f"This run used the check '{name}' of the plug-in {package}, which is not "
                "installed. Install it to read the run again. Its answers and reports are intact."
            )
        if name not in CHECKS:
            raise InputError(f"{origin}: there is no check '{name}'. {_cure(name, _built_in())}")
        model = CHECKS[name].settings_model
        settings[name] = validate(model, tables.get(name, {}), origin, prefix=f'checks."{name}"')
    return [
        CHECKS[name](
            settings[name], _tolerances(name, settings[name].tolerance, scope.k, origin), scope
        )
        for name in names
    ]


def metrics_of(check: str, k: int) -> dict[str, Metric]:
    """A check's metrics, with the cut-off spelt out."""
    return {metric.name.replace("@K", f"@{k}"): metric for metric in CHECKS[check].metrics}


def _tolerances(
    check: str, given: float | dict[str, float] | None, k: int, origin: str
) -> dict[str, float]:
    metrics = metrics_of(check, k)
    tolerances = {name: m.tolerance for name, m in metrics.items() if m.tolerance is not None}
    if given is None:
        return tolerances
    if not isinstance(given, dict):
        given = dict.fromkeys(tolerances or list(metrics)[:1], given)
    can_gate = [name for name, metric in metrics.items() if metric.can_gate]
    setting = f'{origin}: checks."{check}".tolerance'
    for written, tolerance in given.items():
        name = written if written in metrics else f"{re.sub('@[kK]$', '', written)}@{k}"
        if name not in can_gate:
            raise InputError(f"{setting} cannot gate '{written}'. {suggest(written, can_gate)}")
        if not 0 <= tolerance <= 1:
            raise InputError(f"{setting} must lie between 0 and 1. For 5%, write 0.05.")
        tolerances[name] = tolerance
    return tolerances
