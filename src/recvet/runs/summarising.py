"""One check's verdict, and the sentences that stand beside it."""

from collections import Counter
from collections.abc import Sequence

from recvet.checks.base import Check
from recvet.checks.registry import metrics_of
from recvet.core.findings import CheckResult, Finding, Verdict, worst, worst_first
from recvet.core.observations import Observation, by_unit
from recvet.report.wording import NOT_A_PASS
from recvet.runs.record import Record

_UNSCORED = "No answer could be scored."


def summarise(
    check: Check, findings: list[Finding], observations: Sequence[Observation], record: Record
) -> CheckResult:
    subjects = len(by_unit(observations))
    measured = worst_first(finding for finding in findings if finding.verdict != "skipped")
    cost_of_a_pass = record.costs_of_a_pass.get(check.name)
    verdict, summary, remarks = _in_words(check, measured, cost_of_a_pass)
    if verdict == "pass" and check.name in record.narrowed:
        remarks = ["The screen tried only a part of it.", _price(check, cost_of_a_pass)]
        verdict, summary = "inconclusive", NOT_A_PASS
    if verdict == "inconclusive" and subjects == record.last_subjects.get(check.name):
        remarks.append("Your data has no more subjects.")
    remarks += [f"Not tested: {f.reason}" for f in findings if f.verdict == "skipped"]
    return CheckResult(
        verdict=verdict,
        subjects=subjects,
        reason=" ".join(dict.fromkeys(filter(None, remarks))) or None,
        summary=summary,
        calls_to_pass=cost_of_a_pass if summary == NOT_A_PASS else None,
        outcomes=dict(
            sorted(Counter(o.reading.outcome for o in observations if not o.is_judgement).items())
        ),
    )


def _in_words(
    check: Check, measured: list[Finding], cost_of_a_pass: int | None
) -> tuple[Verdict, str, list[str | None]]:
    if all(finding.value is None for finding in measured):
        return "inconclusive", _UNSCORED, [_UNSCORED]
    verdict, lead = worst(finding.verdict for finding in measured), measured[0]
    if verdict == "fail":
        return verdict, lead.summary, []
    if verdict == "inconclusive":
        unsettled = [finding for finding in measured if finding.verdict == verdict]
        summary, remark = _why_open(check, unsettled, cost_of_a_pass)
        return verdict, summary, [remark]
    if lost := _lost_gates(check, measured):
        remark = f"You gave {', '.join(lost)} a tolerance, but it could not be measured."
        return "inconclusive", lead.summary, [remark]
    gated = sum(finding.tolerance is not None for finding in measured)
    summary = f"All {gated} findings are within tolerance." if gated > 1 else lead.summary
    return verdict, summary, [lead.reason]


def _why_open(
    check: Check, unsettled: list[Finding], cost_of_a_pass: int | None
) -> tuple[str, str]:
    if suspect := next((f for f in unsettled if f.open_because == "suspected"), None):
        return f"Suspected, not proven: {suspect.summary}", f"{suspect.metric}: {suspect.reason}"
    if withheld := next((f for f in unsettled if f.open_because == "withheld"), None):
        return withheld.summary, f"{withheld.metric}: {withheld.reason}"
    if (price := _price(check, cost_of_a_pass)) and all(f.value is not None for f in unsettled):
        return NOT_A_PASS, price
    hardest = max(unsettled, key=lambda f: (f.calls_to_settle is None, f.calls_to_settle or 0))
    return unsettled[0].summary, f"{hardest.metric}: {hardest.reason}"


def _price(check: Check, calls: int | None) -> str | None:
    return f"A pass takes {calls:,} calls or more, with --checks {check.name}." if calls else None


def _lost_gates(check: Check, findings: list[Finding]) -> list[str]:
    """The metrics that only the user's tolerance gates, and that have no finding to apply it to."""
    metrics = metrics_of(check.name, check.scope.k)
    gated = {finding.metric for finding in findings if finding.tolerance is not None}
    return [m for m in check.tolerances if metrics[m].tolerance is None and m not in gated]
