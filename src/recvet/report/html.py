"""report.html: one file, with no script and no request to any server."""

import json

from recvet.checks.registry import CHECKS
from recvet.core.findings import Finding, Plot, Results
from recvet.report import wording
from recvet.report.about import ABOUT
from recvet.report.charts import charts
from recvet.report.pages import render_page
from recvet.report.plots import draw

_MOST_PROOFS = 12
_MOST_ROWS = 40


def render_html(results: Results) -> str:
    sections = [
        {
            "name": name,
            "about": ABOUT.get(name) or CHECKS[name],
            "result": check,
            "charts": charts([f for f in findings if not _is_published(f)]),
            "figures": _figures(findings, check.plots)[:_MOST_ROWS],
            "drawings": [draw(plot) for plot in check.plots],
            "undefined": [f for f in findings if f.value is None and not _is_published(f)][:20],
            "failures": wording.leading_failures(findings)[:_MOST_PROOFS],
            "examples": [f for f in findings if f.evidence and f.verdict != "fail"][:_MOST_PROOFS],
            "published": _published_table(findings),
        }
        for name, check, findings in wording.checks_worst_first(results)
    ]
    setup = {"target": results.target, "data": results.data, "config": results.config}
    return render_page(
        "recvet.report",
        "report.html.j2",
        results=results,
        sections=sections,
        say=wording,
        setup=json.dumps(setup, indent=2, ensure_ascii=False),
    )


def _figures(findings: list[Finding], plots: list[Plot]) -> list[Finding]:
    """Those without an interval, unless a plot has a line for their metric."""
    drawn = {series.name for plot in plots for series in plot.series}
    return [f for f in findings if f.value is not None and f.low is None and f.metric not in drawn]


def _is_published(finding: Finding) -> bool:
    return finding.metric.startswith(("snsr_", "snsv_"))


def _published_table(findings: list[Finding]) -> dict[str, dict[str, Finding]]:
    table: dict[str, dict[str, Finding]] = {}
    for finding in findings:
        if _is_published(finding) and finding.value is not None:
            table.setdefault(" · ".join(finding.slice.values()), {})[finding.metric] = finding
    return dict(list(table.items())[:_MOST_ROWS])
