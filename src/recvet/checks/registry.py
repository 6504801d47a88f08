"""The checks by name, and building one from its table in recvet.toml."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from recvet.checks.base import Check, Metric, Scope
from recvet.config.validation import validate
from recvet.core.discovery import named_classes
from recvet.core.errors import InputError, suggest
from recvet.meaning.choosing import Need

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

CHECKS: dict[str, type[Check]] = {
    check.name: check
    for dimension in _DIMENSIONS
    for check in named_classes(f"{__package__}.{dimension}", Check)
}


def select(names: Sequence[str] | None) -> list[str]:
    """The checks meant by full names and dimensions; all of them for None."""
    if names is None:
        return list(CHECKS)
    dimensions = {name: name.partition(".")[0] for name in CHECKS}
    known = {*dimensions, *dimensions.values()}
    if not names:
        raise InputError(f"The list of checks is empty. {suggest('', known)}")
    if unknown := next((name for name in names if name not in known), None):
        raise InputError(f"There is no check '{unknown}'. {suggest(unknown, known)}")
    return [name for name, dimension in dimensions.items() if {name, dimension} & set(names)]


def meaning_needed(names: Sequence[str]) -> set[Need]:
    return {need for name in names for need in CHECKS[name].needs_meaning}


def build_checks(
    names: Sequence[str], tables: Mapping[str, Mapping[str, Any]], scope: Scope, origin: str
) -> list[Check]:
    """Every table is validated, also those of checks that are not run this time."""
    settings = {}
    for name in dict.fromkeys([*tables, *names]):
        if name not in CHECKS:
            raise InputError(f"{origin}: there is no check '{name}'. {suggest(name, CHECKS)}")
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
