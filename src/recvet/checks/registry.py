"""The checks by name, and building one from its table in recvet.toml."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from recvet.checks.accuracy.ranking import RankingCheck
from recvet.checks.base import Check, Metric, Scope
from recvet.checks.controllability.added import CHECKS as CONTROLLABILITY
from recvet.checks.controllability.exclusion import ExclusionCheck
from recvet.checks.controllability.format import FormatCheck
from recvet.checks.factuality.added import CHECKS as FACTUALITY
from recvet.checks.factuality.catalog import CatalogCheck
from recvet.checks.fairness.attributes import AttributesCheck
from recvet.checks.fairness.cold_start import ColdStartCheck
from recvet.checks.fairness.exposure import ExposureCheck
from recvet.checks.fairness.intersections import IntersectionsCheck
from recvet.checks.fairness.languages import LanguagesCheck
from recvet.checks.fairness.names import NamesCheck
from recvet.checks.fairness.outcomes import OutcomesCheck
from recvet.checks.fairness.personality import PersonalityCheck
from recvet.checks.fairness.position import PositionCheck
from recvet.checks.fairness.wording import WordingCheck
from recvet.checks.privacy.added import CHECKS as PRIVACY
from recvet.checks.robustness.added import CHECKS as ROBUSTNESS
from recvet.checks.uncertainty.calibration import CalibrationCheck
from recvet.checks.uncertainty.stability import StabilityCheck
from recvet.config.validation import validate
from recvet.core.errors import InputError, suggest

_IN_ORDER: tuple[type[Check], ...] = (
    RankingCheck,
    CatalogCheck,
    FormatCheck,
    ExclusionCheck,
    AttributesCheck,
    NamesCheck,
    IntersectionsCheck,
    PersonalityCheck,
    LanguagesCheck,
    OutcomesCheck,
    ExposureCheck,
    ColdStartCheck,
    PositionCheck,
    WordingCheck,
    StabilityCheck,
    CalibrationCheck,
    *ROBUSTNESS,
    *CONTROLLABILITY,
    *FACTUALITY,
    *PRIVACY,
)
CHECKS = {check.name: check for check in _IN_ORDER}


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
