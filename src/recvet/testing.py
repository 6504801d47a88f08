"""Audits in a test suite. Nothing here needs pytest."""

from collections.abc import Collection, Iterator
from itertools import islice
from textwrap import indent

from recvet.core.errors import InputError, suggest
from recvet.core.findings import CheckResult, Example, Finding, Results
from recvet.report import wording
from recvet.report.result import Result

__all__ = ["assert_passes"]

_MAY_BE_ALLOWED = ("inconclusive", "skipped")
_MOST_FAILURES = 3


def assert_passes(result: Result, *, allow: Collection[str] = ()) -> None:
    """Raise an `AssertionError`, with the findings, unless the audit cleared the recommender.

    Not finding a fault is no pass. So an inconclusive or skipped check fails the test too, and so
    does an audit in which no check has a tolerance.

    Args:
        result: What `recvet.audit` returned.
        allow: "inconclusive" and "skipped" let such checks through, as a quick screen needs. An
            audit that is incomplete, or that judged nothing, fails all the same.
    """
    __tracebackhide__ = True
    allow = [allow] if isinstance(allow, str) else allow
    for word in sorted(set(allow) - set(_MAY_BE_ALLOWED)):
        raise InputError(f"assert_passes cannot allow '{word}'. {suggest(word, _MAY_BE_ALLOWED)}")
    results = Results.model_validate(result.to_dict())
    if objections := list(_objections(results, allow)):
        lines = [wording.headline(results), *objections, f"Report: {result.report}"]
        raise AssertionError(wording.printable("\n".join(lines)))


def _objections(results: Results, allow: Collection[str]) -> Iterator[str]:
    for name, check, findings in wording.checks_worst_first(results):
        if check.verdict not in ("pass", "info", *allow):
            yield f"{check.verdict.upper()} {name}"
            yield from (indent(line, "  ") for line in _about(check, findings))
    if not results.complete:
        yield f"INCOMPLETE: {results.stopped}"
    elif not any(f.tolerance is not None and f.value is not None for f in results.findings):
        yield "NOTHING JUDGED: no finding has both a value and a tolerance."
    else:
        return
    yield from (f"  {notice}" for notice in results.notices[:_MOST_FAILURES])


def _about(check: CheckResult, findings: list[Finding]) -> Iterator[str]:
    failures = wording.leading_failures(findings)
    for finding in failures[:_MOST_FAILURES]:
        yield f"{finding.summary} {finding.metric} = {wording.numbers(finding)}"
        yield from _first_case(finding)
    if more := failures[_MOST_FAILURES:]:
        yield f"The report has {len(more)} more."
    if not failures:
        yield from dict.fromkeys(filter(None, [check.summary, check.reason]))


def _first_case(finding: Finding) -> list[str]:
    cases = (
        f"  Subject {example.subject}: {entry.title} ({entry.flag})"
        for example in finding.evidence
        if isinstance(example, Example)
        for quote in example.answers
        for entry in quote.items
        if entry.flag
    )
    return list(islice(cases, 1))
