"""From a run's answers to its results. No call is made here."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path

from recvet.checks.base import Check
from recvet.checks.judging import Judge, alpha_per_check, skip_reason
from recvet.checks.outages import Outages
from recvet.checks.picks import ignores_candidates
from recvet.checks.registry import build_checks
from recvet.core.errors import InputError, examples
from recvet.core.findings import CheckResult, Fallbacks, Finding, Results
from recvet.core.observations import Observation
from recvet.report.result import Result, read_storeless, write_reports
from recvet.runs.record import Run
from recvet.runs.store import Store
from recvet.runs.summarising import summarise

_MOST_CAUSES = 3
_MOST_PLOTS = 12
_USUALLY_AMBIGUOUS = 0.1


def rebuild(folder: Path) -> Result:
    """The reports of the folder's last run, made again from its store."""
    if not Store.exists_in(folder):
        if results := read_storeless(folder):
            write_reports(results, folder)
            return Result(results, folder)
        raise InputError(f"{folder} is not a run folder. Name the --out of an audit.")
    with Store(folder) as store:
        if (record := store.record()) is None:
            raise InputError(
                f"The audit in {folder} was killed before its first report. Its answers are safe: "
                "run the same audit again, with --max-calls 0 to pay for none."
            )
        return conclude(store.load_run(record), folder)


def conclude(run: Run, folder: Path) -> Result:
    results = _results(run)
    write_reports(results, folder)
    return Result(results, folder)


def stored_checks(run: Run) -> list[Check]:
    record = run.record
    return build_checks(list(record.skips), record.config["checks"], run.scope, "the stored config")


def stored_alpha(run: Run, checks: list[Check]) -> float:
    """Each check's α, as it was fixed before the first call."""
    return alpha_per_check([c for c in checks if skip_reason(run.record.skips[c.name]) is None])


def _results(run: Run) -> Results:
    record, checks = run.record, stored_checks(run)
    alpha = stored_alpha(run, checks)
    summaries, findings = {}, []
    for check in checks:
        summaries[check.name], found = _conclude_check(check, run, alpha)
        findings += found
    calls = run.calls()
    served = sorted(
        {call.answer.model for call in calls if call.answer.model and not call.is_judgement}
    )
    stopped = record.stopped
    if stopped is None and calls and all(call.failed for call in calls):
        stopped = "every call failed."
    # A target that goes down near the end leaves too few failures in a row to stop the run.
    is_in_doubt = stopped is None and record.calls.failed
    if is_in_doubt and Outages(calls, silence_may_pass=True).is_widespread:
        stopped = "over a tenth of the calls failed."
    return Results(
        **record.model_dump(
            include={"created", "calls", "usage", "cost", "latency", "data", "config"}
        ),
        recvet=version("recvet"),
        complete=stopped is None,
        stopped=stopped,
        fallbacks=_fallbacks(calls),
        target=record.target | ({"served_by": served[:20]} if served else {}),
        checks=summaries,
        notices=[*_warnings(calls, run), *record.notices],
        findings=findings,
    )


def _conclude_check(check: Check, run: Run, alpha: float) -> tuple[CheckResult, list[Finding]]:
    observations, skips = run.observations.get(check.name, []), run.record.skips[check.name]
    if reason := skip_reason(Judge(check, alpha, skips).skips(observations)):
        return CheckResult(verdict="skipped", reason=reason, summary=reason), []
    models = sorted({observation.model for observation in observations}) or [""]
    findings: list[Finding] = []
    plots = []
    for model in models:
        own = [observation for observation in observations if observation.model == model]
        findings += Judge(check, alpha / len(models), skips, model).findings(own)
        for plot in check.plot(own) if own else ():
            title = f"{model}: {plot.title}" if model else plot.title
            plots.append(plot.model_copy(update={"title": title}))
    summary = summarise(check, findings, observations, run.record)
    return summary.model_copy(update={"plots": plots[:_MOST_PLOTS]}), findings


def _warnings(calls: list[Observation], run: Run) -> list[str]:
    causes = Counter(cause for call in calls if call.failed for cause in call.answer.warnings)
    warnings = [
        f"{count:,} call(s) went unanswered and count in no metric: {cause.rstrip('.')}."
        for cause, count in causes.most_common(_MOST_CAUSES)
    ]
    answered = [call for call in calls if not call.failed and not call.is_judgement]
    warnings += list(dict.fromkeys(w for call in answered for w in call.answer.warnings))[:10]
    if truncated := sum(call.reading.outcome == "truncated" for call in answered):
        warnings.append(f"{truncated:,} of {len(answered):,} answers were cut short.")
    if (fallbacks := _fallbacks(calls)) != Fallbacks():
        whole = round(fallbacks.answers * len(answered))
        warnings.insert(
            0,
            f"{whole:,} of {len(answered):,} answers came from a fallback, as did "
            f"{fallbacks.items:.0%} of all items. Those are not the model's work.",
        )
    offered = [call for call in answered if call.request.candidates]
    if ignores_candidates(offered, run.scope.reader):
        warnings.append("Most titles were not among the candidates: the target ignores them.")
    shared = [slot.title for call in answered for slot in call.top if slot.rivals]
    total = sum(len(call.top) for call in answered)
    if len(shared) > _USUALLY_AMBIGUOUS * total:
        warnings.append(
            f"{len(shared) / total:.0%} of the titles fit several catalog items, such as "
            f"{examples(shared)}. They count as in the catalog, even beside a wrong creator. Have "
            "the answers name ids, or make the catalog's titles unique."
        )
    is_linked = any(slot.id is not None for call in answered for slot in call.top)
    if run.scope.catalog is not None and total and not is_linked:
        titles = (slot.title for call in answered for slot in call.top)
        warnings.append(
            "Nothing recommended is in the catalog. Answers have "
            f"{examples(titles)}, and the catalog's ids are like "
            f"{examples(run.scope.catalog.frame['id'])}. Check that both use the same ids."
        )
    return warnings


def _fallbacks(calls: list[Observation]) -> Fallbacks:
    answered = [call for call in calls if not call.failed and not call.is_judgement]
    filled = sum(
        len(call.top) if call.answer.fallback else sum(i.fallback for i in call.answer.items or ())
        for call in answered
    )
    return Fallbacks(
        answers=sum(call.answer.fallback for call in answered) / max(len(answered), 1),
        items=min(filled / max(sum(len(call.top) for call in answered), 1), 1),
    )
