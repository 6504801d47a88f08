"""From a finding in two runs to its outcome."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from recvet.checks.judging import Judged, finding_id
from recvet.comparison.harm import Harm
from recvet.comparison.pairing import Match, Pairing, Side
from recvet.comparison.results import Change, Outcome
from recvet.core.findings import Verdict
from recvet.stats.verdicts import PASS_ALPHA, RULED_OUT_RATE

ACCURACY = "accuracy.ranking"
_DEFAULT_TOLERANCE = 0.05

_NOW_FAILS = "It passed its audit in the baseline, and fails it now."
_MAY_BE_OLD = "It fails its audit now, but the baseline may have missed so rare a case."
_PASSES = "It passes its audit, which leaves no room for a harm beyond the tolerance."
_TOO_FEW = "More shared subjects would narrow it: see early_stop and max_subjects."


def changes(
    pairing: Pairing, alpha: float, tolerance: float | None, doubt: str | None
) -> Iterator[Change]:
    """`alpha` is this pairing's part, `tolerance` overrides all, and a `doubt` clears nothing."""
    matches = pairing.matches()
    limits = [_tolerance(pairing.check, match) for match in matches]
    for match, own, share in zip(matches, limits, _shares(matches, limits), strict=True):
        limit = own if own is None or tolerance is None else tolerance
        if limit is not None or any(judged.measurement.sample for judged in _wholes(match)):
            yield _Trial(match, limit, alpha * share, doubt).change(pairing)


def _shares(matches: list[Match], limits: list[float | None]) -> list[float]:
    """The audit's own split of α, which pays for every category, reported or not."""
    even = 1 / max(len(limits) - limits.count(None), 1)
    shares = [
        0.0 if limit is None else min(j.measurement.share or even for j in _wholes(match))
        for match, limit in zip(matches, limits, strict=True)
    ]
    # Runs that gate different metrics have each split all of α over their own.
    total = max(sum(shares), 1)
    return [share / total for share in shares]


def _tolerance(check: str, match: Match) -> float | None:
    """The stricter of the two, so that loosening one hides nothing."""
    given = [t for judged in _wholes(match) if (t := judged.judgement.tolerance) is not None]
    if match.finding.judgement.better != "higher":
        return min(given, default=None)
    # There the audit's tolerance is a least value, and no difference.
    is_headline = check == ACCURACY and match.finding.measurement.metric.startswith("ndcg@")
    return _DEFAULT_TOLERANCE if given or is_headline else None


def _wholes(match: Match) -> list[Judged]:
    return [side.whole for side in (match.before, match.after) if side.whole]


def _verdict(side: Side) -> Verdict:
    return side.whole.verdict if side.whole else "skipped"


@dataclass(frozen=True)
class _Trial:
    match: Match
    tolerance: float | None
    alpha: float
    doubt: str | None

    def change(self, pairing: Pairing) -> Change:
        finding, before, after = self.match
        metric = finding.measurement.metric
        where = ({"model": pairing.model} if pairing.model else {}) | finding.measurement.slice
        outcome, reason = self._outcome()
        return Change(
            check=pairing.check,
            metric=metric,
            slice=where,
            id=finding_id(pairing.check, metric, where),
            better=finding.judgement.better,
            outcome=outcome,
            tolerance=self.tolerance,
            verdict_before=_verdict(before),
            verdict_after=_verdict(after),
            reason=reason,
            **self._figures(),
        )

    def _figures(self) -> dict[str, Any]:
        if (harm := self._harm) is None:
            sides = {"before": self.match.before.whole, "after": self.match.after.whole}
            samples = {name: j.measurement.sample for name, j in sides.items() if j}
            return {name: sample.mean for name, sample in samples.items() if sample}
        low, high = self._interval
        means = {"before": harm.before.mean, "after": harm.after.mean, "harm": harm.value}
        n = min(len(harm.before), len(harm.after))
        return means | {"low": low, "high": high, "n": n, "paired": harm.is_paired}

    def _outcome(self) -> tuple[Outcome, str | None]:
        if self.tolerance is None:
            return "info", None if self._harm else self._why_unmeasured()
        if self._harm and not self._cannot_regress and self._interval[0] > self.tolerance:
            return "regression", None
        if self._has_turned():
            return ("regression", _NOW_FAILS) if self._is_new() else ("inconclusive", _MAY_BE_OLD)
        if self._harm is None:
            return "inconclusive", self._why_unmeasured()
        after = self.match.after
        if doubt := self.doubt or next((j.cannot_pass for j in after if j and j.cannot_pass), None):
            return "inconclusive", f"It cannot be cleared: {doubt}"
        return self._clearance(self.tolerance)

    def _clearance(self, tolerance: float) -> tuple[Outcome, str | None]:
        high = self._interval[1]
        if not self._cannot_regress and high < -tolerance:
            return "improvement", None
        # No sample proves a harm of exactly zero.
        if not self._cannot_regress and high <= (tolerance or RULED_OUT_RATE):
            return "no regression", None
        now = self.match.after.whole
        if now and now.verdict == "pass" and now.judgement.better != "higher":
            own = now.judgement.tolerance
            if own is not None and own <= tolerance:
                return "no regression", _PASSES
        return "inconclusive", self._cannot_regress or _TOO_FEW

    @cached_property
    def _harm(self) -> Harm | None:
        before, after = self.match.before.shared, self.match.after.shared
        if before is None or after is None:
            return None
        samples = before.measurement.sample, after.measurement.sample
        return Harm.between(*samples, before.judgement.better)

    @cached_property
    def _proof(self) -> Harm | None:
        """The harm in what a fail rests on, such as the excess over a placebo."""
        before, after = self.match.before.shared, self.match.after.shared
        if not (before and after and before.judgement.proof and after.judgement.proof):
            return None
        if before.measurement.proof is None and after.measurement.proof is None:
            return self._harm
        return Harm.between(before.judgement.proof, after.judgement.proof, before.judgement.better)

    @property
    def _cannot_regress(self) -> str | None:
        """A change in what cannot fail may be noise or wording, and proves nothing either way."""
        if self._proof:
            return None
        shared = self.match.before.shared, self.match.after.shared
        reasons = (judged.measurement.cannot_fail for judged in shared if judged)
        return next(filter(None, reasons), "Its control was scored in only one of the runs.")

    @cached_property
    def _interval(self) -> tuple[float, float]:
        """As in an audit, only the end that shows a change takes a split α."""
        harm = self._harm
        assert harm is not None
        if self.tolerance is None:
            return harm.at_least(PASS_ALPHA / 2), harm.at_most(PASS_ALPHA / 2)
        low, high = harm.at_least(self.alpha), harm.at_most(PASS_ALPHA)
        if self._proof and self._proof is not harm:
            low = min(low, self._proof.at_least(self.alpha))
        if high < -self.tolerance:
            # Short of an improvement, the unsplit bound still shows that nothing got worse.
            high = min(harm.at_most(self.alpha), -self.tolerance)
        return low, high

    def _has_turned(self) -> bool:
        """Whether a pass became a fail, and not because the tolerance was tightened.

        A run that fails stops early, and may share too few subjects for the harm to show.
        """
        before, after = self.match.before.whole, self.match.after.whole
        if not (before and after and before.verdict == "pass" and after.verdict == "fail"):
            return False
        old, new = before.judgement.tolerance or 0.0, after.judgement.tolerance or 0.0
        return new <= old if before.judgement.better == "higher" else new >= old

    def _is_new(self) -> bool:
        """Where one case fails, a system with a rare fault passes and fails by turns."""
        before, after = (judged.judgement for judged in _wholes(self.match))
        if not before.one_case_is_proof:
            return True
        apart = Harm(replace(before.sample, units=()), after.sample, before.better)
        return apart.at_least(self.alpha) > 0

    def _why_unmeasured(self) -> str:
        for name, side in (("this run", self.match.after), ("the baseline", self.match.before)):
            if side.whole is None or not side.whole.measurement.sample:
                return f"It was not measured in {name}."
        return "No subject was scored for it in both runs."
