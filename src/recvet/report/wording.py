"""Phrases that all reports share."""

import re
from collections import Counter
from collections.abc import Mapping

from recvet.core.errors import clip
from recvet.core.findings import CONTEXT, WORST_FIRST, CheckResult, Finding, Results, worst_first

NOT_A_PASS = "No large fault found; not a pass."

# Control characters can drive a terminal, and XML cannot hold them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
_COUNTED = {
    "fail": "failed",
    "inconclusive": "inconclusive",
    "pass": "passed",
    "info": "measured without a tolerance",
    "skipped": "skipped",
}


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def is_study(results: Results) -> bool:
    return results.target.get("kind") == "study"


def is_log(results: Results) -> bool:
    return results.target.get("kind") == "log"


def is_clear(finding: Finding) -> bool:
    """Whether a study's difference is shown not to be zero."""
    low, high = finding.low or 0, finding.high or 0
    return finding.verdict == "info" and (low > 0 or high < 0)


def headline(results: Results) -> str:
    if is_study(results):
        planned = [f for f in results.findings if f.check in ("study.source", "study.explanation")]
        return (
            f"{results.target['participants']:,} participant(s); {sum(map(is_clear, planned))} of "
            f"{len(planned)} differences by source and explanation are clear."
        )
    counts = Counter(check.verdict for check in results.checks.values())
    first, *rest = [
        (counts[verdict], _COUNTED[verdict]) for verdict in WORST_FIRST if counts[verdict]
    ]
    lead = f"{first[0]} check{'' if first[0] == 1 else 's'} {first[1]}"
    return ", ".join([lead, *(f"{count} {words}" for count, words in rest)]) + "."


def target_name(results: Results) -> str:
    target = results.target
    name = target.get("model") or target.get("url")
    guards = ", ".join(guard["kind"] for guard in target.get("guards", ()))
    return f"{name}, guarded by {guards}" if guards else str(name or "recorded answers")


def spending(results: Results) -> str:
    calls = results.calls
    if results.target["kind"] == "recorded" or is_log(results):
        return "No calls: the answers were recorded."
    if is_study(results) and not calls.sent:
        return "The ratings are people's own."
    cost = "" if results.cost is None else f" Cost: {dollars(results.cost)}."
    return f"Calls: {calls.sent:,} sent, {calls.reused:,} reused, {calls.failed:,} failed.{cost}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.4f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"


def checks_worst_first(results: Results) -> list[tuple[str, CheckResult, list[Finding]]]:
    """Each check with its findings, both in order of how bad they are."""
    ordered = worst_first(results.findings)
    places = {finding.check: place for place, finding in reversed(list(enumerate(ordered)))}
    names = sorted(
        results.checks,
        key=lambda name: (WORST_FIRST.index(results.checks[name].verdict), places.get(name, 0)),
    )
    return [(n, results.checks[n], [f for f in ordered if f.check == n]) for n in names]


def leading_failures(findings: list[Finding]) -> list[Finding]:
    """The worst failure of each kind: one fault in an attribute fails many of its findings."""
    leaders: dict[tuple[str | None, ...], Finding] = {}
    for finding in findings:
        if finding.verdict == "fail":
            attribute = finding.slice.get("attribute")
            kind = "lists" if attribute and finding.metric != "refusal_gap" else finding.metric
            leaders.setdefault((*map(finding.slice.get, CONTEXT), kind), finding)
    return list(leaders.values())


def slice_label(where: Mapping[str, str]) -> str:
    """As in "gender · male → female"."""
    names = {key: clip(name, 60) for key, name in where.items()}
    if "a" in names and "b" in names:
        names["a"] = f"{names['a']} → {names.pop('b')}"
    return " · ".join(names.values())


def numbers(finding: Finding) -> str:
    """As in "0.116 [0.080, 0.150], tolerance 0.05, n = 80"."""
    if finding.value is None:
        return "undefined"
    interval = "" if finding.low is None else f" [{finding.low:.3f}, {finding.high:.3f}]"
    tolerance = "" if finding.tolerance is None else f", tolerance {finding.tolerance:g}"
    return f"{finding.value:.3f}{interval}{tolerance}, n = {finding.n:,}"
