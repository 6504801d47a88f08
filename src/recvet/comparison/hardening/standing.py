"""Where a check stands in an audit that may be too small for a verdict."""

from collections.abc import Sequence

from recvet.comparison.hardening.results import Standing, State
from recvet.core.findings import CheckResult, Finding, Results

_UNKNOWN_EXCESS = 1.0


def standings(results: Results) -> dict[str, Standing]:
    return {
        name: _standing(check, [finding for finding in results.findings if finding.check == name])
        for name, check in results.checks.items()
    }


def _standing(check: CheckResult, findings: Sequence[Finding]) -> Standing:
    gated = [f for f in findings if f.tolerance is not None and f.verdict != "skipped"]
    # Of a metric's slices the worst comes last, and so stays.
    excess = {f.metric: round(_excess(f), 9) for f in sorted(gated, key=_excess)}
    told = check.model_dump(include={"verdict", "subjects", "summary", "reason"})
    return Standing(state=_state(check, gated), excess=excess, **told)


def _state(check: CheckResult, gated: Sequence[Finding]) -> State:
    if check.verdict in ("skipped", "info"):
        return "skipped" if check.verdict == "skipped" else "ungated"
    if check.verdict == "fail" or any(finding.open_because == "suspected" for finding in gated):
        return "faulty"
    return "within" if gated and max(map(_excess, gated)) < 1e-9 else "unclear"


def _excess(finding: Finding) -> float:
    """An estimate that cannot support a pass, as that of an empty list, is not within anything."""
    if finding.value is None or finding.tolerance is None or finding.open_because == "withheld":
        return _UNKNOWN_EXCESS
    value, tolerance = finding.value, finding.tolerance
    harms = {"lower": value - tolerance, "higher": tolerance - value}
    return max(harms.get(finding.better, abs(value) - tolerance), 0.0)
