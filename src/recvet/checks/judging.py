"""From a check's measurements to findings. Stopping and the report both rest on this."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from recvet.checks.base import Check, Measurement, Skip
from recvet.checks.outages import Outages
from recvet.checks.registry import metrics_of
from recvet.core.errors import clip
from recvet.core.findings import CONTEXT, Finding, OpenBecause, Verdict
from recvet.core.hashing import digest
from recvet.core.observations import PLACEBO, Observation, by_unit
from recvet.stats.verdicts import AUDIT_ALPHA, RULED_OUT_RATE, Judgement

_ONE_SUBJECT = "There is one subject, and this speaks of that subject only."
_EARLY_UNITS = 9


def alpha_per_check(checks: Sequence[Check]) -> float:
    """The audit's α, split evenly over the checks that run and can fail."""
    return AUDIT_ALPHA / max(sum(bool(check.tolerances) for check in checks), 1)


def skip_reason(skips: Sequence[Skip]) -> str | None:
    """Why the whole check is skipped, if it is."""
    return next((skip.reason for skip in skips if skip.metric is None), None)


@dataclass(frozen=True)
class Judged:
    measurement: Measurement
    judgement: Judgement
    cannot_pass: str | None

    @property
    def verdict(self) -> Verdict:
        verdict = self.judgement.verdict
        return "inconclusive" if verdict == "pass" and self.cannot_pass else verdict

    @property
    def open_because(self) -> OpenBecause | None:
        if self.verdict == "inconclusive" and self.cannot_pass:
            return "suspected" if self.judgement.suggests_a_fault else "withheld"
        return self.judgement.open_because


class Judge:
    """Judges one model's answers to one check, at the check's part of α."""

    def __init__(self, check: Check, alpha: float, skips: Sequence[Skip], model: str = "") -> None:
        self._check, self._alpha, self._skips = check, alpha, skips
        self._metrics = metrics_of(check.name, check.scope.k)
        self._model = {"model": model} if model else {}

    def skips(self, observations: Sequence[Observation]) -> list[Skip]:
        return [*self._skips, *(self._check.survey_answers(observations) if observations else ())]

    def settled(self, observations: Sequence[Observation]) -> dict[str, bool]:
        """For each part that has a tolerance, whether more answers could not change its verdict."""
        if not observations:
            return {}
        skips = self.skips(observations)
        if skip_reason(skips):
            return {"": True}
        parts: dict[str, list[Judged]] = {}
        for judged in self._judge(observations, skips):
            if judged.verdict != "info":
                parts.setdefault(judged.measurement.part, []).append(judged)
        return {
            part: any(judged.verdict == "fail" for judged in found)
            or all(j.judgement.verdict == "pass" or j.judgement.is_hopeless for j in found)
            for part, found in parts.items()
        }

    def findings(self, observations: Sequence[Observation]) -> Iterator[Finding]:
        skips = self.skips(observations)
        if reason := skip_reason(skips):
            yield self._new(next(iter(self._metrics)), {}, None, "skipped", reason=reason)
            return
        if observations:
            yield from self._measured(observations, skips)
            for figure in self._check.describe(observations):
                low, high = figure.interval
                fields: dict[str, Any] = {"n": figure.n, "details": figure.details}
                fields |= {"low": low, "high": high, "reason": figure.reason, "says": figure.says}
                yield self._new(figure.metric, figure.slice, figure.value, "info", **fields)
        for skip in skips:
            if skip.metric:
                yield self._new(skip.metric, skip.slice, None, "skipped", reason=skip.reason)

    def judge(self, observations: Sequence[Observation]) -> list[Judged]:
        return self._judge(observations, self.skips(observations))

    def _measured(
        self, observations: Sequence[Observation], skips: Sequence[Skip]
    ) -> Iterator[Finding]:
        """Measurements hold on to the check's matrices, which are let go when this ends."""
        costs, subjects = _calls_per_unit(observations), len(by_unit(observations))
        one_subject = observations[0].subject.replica is not None
        for judged in self._judge(observations, skips):
            # A score may take several subjects, as one for a pair of unlike users does.
            subjects_a_score = subjects / max(len(judged.measurement.sample), 1)
            cost = subjects_a_score * (costs.get(judged.measurement.part) or costs[""])
            yield self._finding(judged, cost, one_subject)

    def _judge(self, observations: Sequence[Observation], skips: Sequence[Skip]) -> list[Judged]:
        skipped = {skip.metric for skip in skips if not skip.slice}
        measurements = [m for m in self._check.measure(observations) if m.metric not in skipped]
        tolerances = [
            self._check.tolerances.get(m.metric) if m.gates else None for m in measurements
        ]
        even_share = 1 / max(len(tolerances) - tolerances.count(None), 1)
        outages = Outages(observations, silence_may_pass=self._check.silence_may_pass)
        return [
            Judged(
                m,
                Judgement(
                    m.sample,
                    None if m.cannot_fail else m.sample if m.proof is None else m.proof,
                    self._metrics[m.metric].better,
                    tolerance,
                    self._alpha * (m.share or even_share),
                ),
                m.cannot_pass or outages.doubt_about(m.slice),
            )
            for m, tolerance in zip(measurements, tolerances, strict=True)
        ]

    def _finding(self, judged: Judged, calls_per_unit: float, one_subject: bool) -> Finding:
        measurement, judgement, verdict = judged.measurement, judged.judgement, judged.verdict
        metric, where, sample = measurement.metric, measurement.slice, measurement.sample
        tolerance = judgement.tolerance
        if not sample:
            reason = " ".join(
                filter(None, ["No answer could be scored for this.", measurement.note])
            )
            return self._new(metric, where, None, verdict, reason=reason, tolerance=tolerance)
        low, high = judgement.interval()
        remarks = [measurement.note, _ONE_SUBJECT if one_subject else None]
        calls = None
        if verdict == "inconclusive":
            units = None if judged.cannot_pass else judgement.units_to_settle()
            calls = units and rounded_up(units * calls_per_unit)
            remarks.insert(0, _why_open(judged, calls))
        elif verdict == "pass" and judgement.one_case_is_proof:
            remarks.insert(0, f"No case was seen, which rules out a rate of {RULED_OUT_RATE:.0%}.")
        return self._new(
            metric,
            where,
            sample.mean,
            verdict,
            says=measurement.says,
            reason=" ".join(filter(None, remarks)) or None,
            low=low,
            high=high,
            n=len(sample),
            tolerance=tolerance,
            calls_to_settle=calls,
            open_because=judged.open_because,
            details=measurement.details(),
            evidence=measurement.evidence()
            if verdict == "fail" or measurement.always_shows_evidence
            else [],
        )

    def _new(
        self,
        metric: str,
        where: dict[str, str],
        value: float | None,
        verdict: Verdict,
        says: str | None = None,
        **fields: Any,
    ) -> Finding:
        where = self._model | where
        return Finding(
            check=self._check.name,
            metric=metric,
            slice=where,
            id=finding_id(self._check.name, metric, where),
            value=value,
            verdict=verdict,
            better=self._metrics[metric].better,
            summary=_summary(metric, says or self._metrics[metric].says, where, value),
            **fields,
        )


def finding_id(check: str, metric: str, where: dict[str, str]) -> str:
    return digest(check, metric, where)[:16]


def _summary(metric: str, says: str, where: dict[str, str], value: float | None) -> str:
    names = {key: f"“{clip(name, 60)}”" for key, name in where.items()}
    context = ", ".join(clip(where[key], 60) for key in CONTEXT if key in where)
    if value is None:
        sentence = f"{metric} was not measured"
    else:
        sentence = says.format(value=value, last=next(reversed(names.values()), ""), **names)
    return f"{context}: {sentence}." if context else f"{sentence}."


def _why_open(judged: Judged, calls: int | None) -> str:
    if judged.cannot_pass:
        return f"It cannot pass: {judged.cannot_pass}"
    if calls:
        return f"About {calls:,} more calls would settle it."
    if judged.measurement.cannot_fail:
        return judged.measurement.cannot_fail
    return "If further subjects score like these, more calls will not settle it."


def _calls_per_unit(observations: Sequence[Observation]) -> dict[str, float]:
    """What one more unit costs: for the whole check under "", and for each attribute alone."""
    # The first few may be asked more, to serve as examples, and later ones only what is still open.
    early = sorted(by_unit(observations)[:_EARLY_UNITS], key=len)
    usual = early[len(early) // 2]
    counts = Counter(observation.condition.attribute for observation in usual)
    shared = counts[""] + counts[PLACEBO]
    return {attribute: count + shared for attribute, count in counts.items()} | {"": len(usual)}


def rounded_up(calls: float) -> int:
    """Up to two significant digits: it is an estimate."""
    step = 10 ** max(math.floor(math.log10(max(calls, 1))) - 1, 0)
    return int(math.ceil(calls / step) * step)
