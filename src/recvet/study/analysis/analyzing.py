"""From a table of ratings to a folder with the usual reports."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from recvet.core.findings import Calls, CheckResult, Finding
from recvet.core.hashing import digest
from recvet.report.result import Result, write_storeless
from recvet.runs.record import now
from recvet.study.analysis import reliance
from recvet.study.analysis.contrasts import exploratory, planned
from recvet.study.analysis.findings import family, summarise
from recvet.study.analysis.power import ALPHA
from recvet.study.analysis.probing import Probed
from recvet.study.analysis.ratings import Ratings, Scale
from recvet.study.analysis.texts import TextReader, shown_in, with_scores
from recvet.study.design import PLANTED

_FEW_PARTICIPANTS = 10
_NO_SCORES = (
    "Too few explanations differ in their {0} for a comparison. To measure it by asking the "
    "study's targets, add --config and --probe N; or give the table a '{0}' column."
)


def analyze(
    ratings: Ratings, reader: TextReader, name: str, out: Path, probed: Probed | None = None
) -> Result:
    shown = shown_in(ratings.frame)
    read = {"citations": reader.citations, "contradiction": reader.contradiction}
    scores = {kind: {each: score(each) for each in shown} for kind, score in read.items()}
    probed = probed or Probed({}, Calls())
    frame = with_scores(ratings.frame, {**scores, **probed.scores})
    checks, findings = _conclude(frame, ratings.scale)
    participants, notices = frame["participant"].n_unique(), list(ratings.notices)
    if participants < _FEW_PARTICIPANTS:
        notices.append(
            f"With {participants} participant(s), only a very large difference can show. "
            "`recvet study power` says how many it takes."
        )
    return write_storeless(
        out,
        created=now(),
        target={"kind": "study", "model": name, "participants": participants},
        calls=probed.calls,
        checks=checks,
        notices=notices,
        data={"ratings": digest(ratings.frame.write_csv())},
        config={"alpha": ALPHA},
        findings=findings,
    )


def _conclude(
    frame: pl.DataFrame, scale: Scale | None
) -> tuple[dict[str, CheckResult], list[Finding]]:
    findings = [*family(planned(frame)), *family(exploratory(frame))]
    by_check: dict[str, list[Finding]] = {}
    for finding in findings:
        by_check.setdefault(finding.check, []).append(finding)
    checks = {
        check: summarise(own, max(finding.n for finding in own)) for check, own in by_check.items()
    }
    for check, reason in _expected(frame).items():
        checks.setdefault(check, CheckResult(verdict="skipped", summary=reason, reason=reason))
    if PLANTED in frame["source"]:
        checks[reliance.CHECK], rates = reliance.over_reliance(frame, scale)
        findings += rates
    return checks, findings


def _expected(frame: pl.DataFrame) -> Mapping[str, str]:
    """The checks that the table seems meant for, each with why it may have no finding."""
    expected = {
        "study.source": "No question was answered about two sources.",
        "study.explanation": "No question was answered about two kinds of explanation.",
    }
    for score in ("faithfulness", "consistency"):
        if frame["text"].count() or frame[score].count():
            expected[f"study.{score}"] = _NO_SCORES.format(score)
    return expected
