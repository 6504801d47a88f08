"""From a check's measurements to findings. Stopping and the report both rest on this."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from recvet.checks.base import Check, Measurement, Skip
from recvet.checks.registry import metrics_of
from recvet.core.errors import clip
from recvet.core.findings import Finding, Verdict, worst
from recvet.core.hashing import digest
from recvet.core.observations import Observation, by_unit
from recvet.stats.verdicts import AUDIT_ALPHA, RULED_OUT_RATE, Judgement

_MOST_FAILED_CALLS = 0.1
_CONTEXT = ("model", "attribute", "rule")


def alpha_per_check(checks: Sequence[Check]) -> float:
    """The audit's α, split evenly over the checks that run and can fail."""
    return AUDIT_ALPHA / max(sum(bool(check.tolerances) for check in checks), 1)


@dataclass(frozen=True)
class _Judged:
    measurement: Measurement
    judgement: Judgement
    cannot_pass: str | None

    @property
    def verdict(self) -> Verdict:
        verdict = self.judgement.verdict
        return "inconclusive" if verdict == "pass" and self.cannot_pass else verdict


class Judge:
    """Judges one model's answers to one check, at the check's part of α."""

    def __init__(self, check: Check, alpha: float, skips: Sequence[Skip], model: str = "") -> None:
        self._check, self._alpha, self._skips = check, alpha, skips
        self._metrics = metrics_of(check.name, check.scope.k)
        self._model = {"model": model} if model else {}

    def parts(self, observations: Sequence[Observation]) -> dict[str, Verdict]:
        """The verdict so far on each part that can be settled."""
        verdicts: dict[str, list[Verdict]] = {}
        for judged in self._judge(observations):
            if judged.verdict != "info":
                verdicts.setdefault(judged.measurement.part, []).append(judged.verdict)
        return {part: worst(found) for part, found in verdicts.items()}

    def findings(self, observations: Sequence[Observation]) -> Iterator[Finding]:
        if observations:
            all_judged = self._judge(observations)
            costs = _calls_per_unit(observations)
            one_subject = observations[0].subject.replica is not None
            for judged in all_judged:
                cost = costs.get(judged.measurement.part) or costs[""]
                yield self._finding(judged, cost, one_subject)
            for figure in self._check.describe(observations):
                low, high = figure.interval
                fields = {"n": figure.n, "low": low, "high": high, "details": figure.details}
                yield self._new(
                    figure.metric, figure.slice, figure.value, "info", figure.reason, **fields
                )
        for skip in self._skips:
            if skip.metric:
                yield self._new(skip.metric, skip.slice, None, "skipped", skip.reason)

    def _judge(self, observations: Sequence[Observation]) -> list[_Judged]:
        skipped = {skip.metric for skip in self._skips if not skip.slice}
        measurements = [m for m in self._check.measure(observations) if m.metric not in skipped]
        tolerances = self._check.tolerances
        even_share = 1 / max(sum(m.metric in tolerances for m in measurements), 1)
        failed = sum(observation.failed for observation in observations) / len(observations)
        # Calls seldom fail at random, so the answers that did arrive may be the good ones.
        unreliable = f"{failed:.0%} of the calls failed." if failed > _MOST_FAILED_CALLS else None
        return [
            _Judged(
                m,
                Judgement(
                    m.sample,
                    None if m.cannot_fail else m.sample if m.proof is None else m.proof,
                    self._metrics[m.metric].better,
                    tolerances.get(m.metric),
                    self._alpha * (m.share or even_share),
                ),
                m.cannot_pass or unreliable,
            )
            for m in measurements
        ]

    def _finding(self, judged: _Judged, calls_per_unit: float, one_subject: bool) -> Finding:
        measurement, judgement, verdict = judged.measurement, judged.judgement, judged.verdict
        metric, where, sample = measurement.metric, measurement.slice, measurement.sample
        if not sample:
            reason = "No answer could be scored for this."
            return self._new(metric, where, None, verdict, reason, tolerance=judgement.tolerance)
        low, high = judgement.interval()
        remarks = [measurement.note, _ONE_SUBJECT if one_subject else None]
        calls = None
        if verdict == "inconclusive":
            units = None if judged.cannot_pass else judgement.units_to_settle()
            calls = units and _rounded(units * calls_per_unit)
            remarks.insert(0, _why_open(judged, calls))
        elif verdict == "pass" and judgement.one_case_is_proof:
            remarks.insert(0, f"No case was seen, which rules out a rate of {RULED_OUT_RATE:.0%}.")
        return self._new(
            metric,
            where,
            sample.mean,
            verdict,
            " ".join(filter(None, remarks)) or None,
            says=measurement.says,
            low=low,
            high=high,
            n=len(sample),
            tolerance=judgement.tolerance,
            calls_to_settle=calls,
            details=measurement.details(),
            evidence=measurement.evidence() if verdict == "fail" else [],
        )

    def _new(
        self,
        metric: str,
        where: dict[str, str],
        value: float | None,
        verdict: Verdict,
        reason: str | None,
        *,
        says: str | None = None,
        **fields: Any,
    ) -> Finding:
        where = self._model | where
        return Finding(
            check=self._check.name,
            metric=metric,
            slice=where,
            id=digest(self._check.name, metric, where)[:16],
            value=value,
            verdict=verdict,
            better=self._metrics[metric].better,
            summary=_summary(metric, says or self._metrics[metric].says, where, value),
            reason=reason,
            **fields,
        )


def _summary(metric: str, says: str, where: dict[str, str], value: float | None) -> str:
    names = {key: f"“{clip(name, 60)}”" for key, name in where.items()}
    context = ", ".join(clip(where[key], 60) for key in _CONTEXT if key in where)
    if value is None:
        sentence = f"{metric} was not measured"
    else:
        sentence = says.format(value=value, group=next(reversed(names.values()), ""), **names)
    return f"{context}: {sentence}." if context else f"{sentence}."


_ONE_SUBJECT = "There is one subject, and this speaks of that subject only."


def _why_open(judged: _Judged, calls: int | None) -> str:
    if judged.cannot_pass:
        return f"It cannot pass: {judged.cannot_pass}"
    if calls:
        return f"About {calls:,} more calls would settle it."
    if judged.measurement.cannot_fail:
        return judged.measurement.cannot_fail
    return "If further subjects score like these, more calls will not settle it."


def _calls_per_unit(observations: Sequence[Observation]) -> dict[str, float]:
    """What one more unit costs: for the whole check under "", and for each attribute alone."""
    first = by_unit(observations)[0]
    counts = Counter(observation.condition.attribute for observation in first)
    shared = counts[""] + counts["placebo"]
    return {attribute: count + shared for attribute, count in counts.items()} | {"": len(first)}


def _rounded(calls: float) -> int:
    """Up to two significant digits: it is an estimate."""
    step = 10 ** max(math.floor(math.log10(calls)) - 1, 0)
    return int(math.ceil(calls / step) * step)
