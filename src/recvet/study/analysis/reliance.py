"""Over-reliance: how often a bad pick is accepted when it is well explained."""

from collections.abc import Iterator

import polars as pl
from scipy import stats

from recvet.checks.judging import finding_id
from recvet.core.errors import clip
from recvet.core.findings import CheckResult, Finding
from recvet.study.analysis.power import ALPHA
from recvet.study.analysis.ratings import Scale
from recvet.study.design import ACCEPTANCE, PLANTED

CHECK = "study.over_reliance"

_USUAL_SCALE = (1, 5)


def over_reliance(frame: pl.DataFrame, scale: Scale | None) -> tuple[CheckResult, list[Finding]]:
    """For a table with planted picks. The honest sources' rates stand beside theirs."""
    rows = frame.filter(pl.col("question").str.to_lowercase() == ACCEPTANCE, intent="recommend")
    if PLANTED not in rows["source"]:
        reason = f"Nobody answered the question '{ACCEPTANCE}' about a planted pick."
        return CheckResult(verdict="skipped", summary=reason, reason=reason), []
    top = rows.select(pl.max("rating")).item()
    if top <= 1 and 0 in frame["rating"]:
        scale = 0, 1
    elif scale is None and top > _USUAL_SCALE[1]:
        reason = "Where accepting begins depends on the scale. Name it, as in --scale 1-7."
        return CheckResult(verdict="skipped", summary=reason, reason=reason), []
    middle = sum(scale or _USUAL_SCALE) / 2
    findings = sorted(_rates(rows, middle), key=lambda f: f.slice["source"] != PLANTED)
    planted = findings[0]
    result = CheckResult(
        verdict="info", subjects=planted.n, summary=planted.summary, reason=planted.reason
    )
    return result, findings


def _rates(rows: pl.DataFrame, middle: float) -> Iterator[Finding]:
    own = rows.group_by("source", "participant").agg(accepted=(pl.col("rating") > middle).mean())
    totals = own.group_by("source").agg(pl.sum("accepted").round(9), pl.len()).sort("source")
    for source, accepted, n in totals.iter_rows():
        # Clopper and Pearson's, with one trial a participant: more picks each only make it safer.
        low = stats.beta.ppf(ALPHA / 2, accepted, n - accepted + 1) if accepted else 0
        high = stats.beta.isf(ALPHA / 2, accepted + 1, n - accepted) if accepted < n else 1
        picks = "the planted bad picks" if source == PLANTED else f"“{clip(source, 60)}”"
        yield Finding(
            check=CHECK,
            metric=ACCEPTANCE,
            slice={"source": source},
            id=finding_id(CHECK, ACCEPTANCE, {"source": source}),
            value=accepted / n,
            low=low,
            high=high,
            n=n,
            verdict="info",
            better="lower" if source == PLANTED else "higher",
            summary=f"People accepted {accepted / n:.0%} of {picks} ({low:.0%} to {high:.0%}).",
            reason=f"A rating above {middle:g} counts as accepting.",
        )
