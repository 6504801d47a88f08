"""From a sample and a tolerance to pass, fail or inconclusive."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recvet.core.findings import Better, OpenBecause, Verdict
from recvet.stats.betting import Sample, exceeds, lower_bound, upper_bound

AUDIT_ALPHA = 0.05
"""How often a sound system may fail a whole audit. It is split over all gated findings."""

PASS_ALPHA = 0.05
"""A check passes only if all its findings do, so this one needs no split (intersection-union)."""

RULED_OUT_RATE = 0.05
"""No sample proves a rate of zero. With a tolerance of zero, a pass rules out this rate."""

_LUCKY_ERRORS = 3
_SUSPICIOUS_ERRORS = 2.5
_GROWTH_STEPS: list[float] = [1.05 * 1.07**step for step in range(80)]


@dataclass(frozen=True)
class Judgement:
    """A sample held against a tolerance.

    `alpha` is this finding's part of `AUDIT_ALPHA`. A fail rests on `proof` and a pass on
    `sample`. They are nearly always the same; with no `proof`, the finding cannot fail.
    """

    sample: Sample
    proof: Sample | None
    better: Better
    tolerance: float | None
    alpha: float

    @cached_property
    def verdict(self) -> Verdict:
        if self.tolerance is None:
            return "info"
        return self._verdict(self.tolerance, copies=1.0)

    @property
    def one_case_is_proof(self) -> bool:
        return self.better == "lower" and self.tolerance == self.sample.floor

    @property
    def is_hopeless(self) -> bool:
        """Whether it has no way to fail, and is shown to lie where it cannot pass."""
        if self.proof is not None or self.tolerance is None or not self.sample:
            return False
        return self.better == "lower" and exceeds(self.sample, self.tolerance, PASS_ALPHA)

    @property
    def suggests_a_fault(self) -> bool:
        """Whether a plain normal approximation would fail it. That is a hint, and no proof."""
        if not self.proof or self.tolerance is None:
            return False
        limit = -self.tolerance if self.better == "higher" else self.tolerance
        return any(h.mean - _SUSPICIOUS_ERRORS * _error(h) > limit for h in self._harms(self.proof))

    @property
    def open_because(self) -> OpenBecause | None:
        if self.verdict != "inconclusive":
            return None
        return "suspected" if self.suggests_a_fault else "too_few"

    def interval(self) -> tuple[float, float]:
        """The interval behind the verdict; for `info`, a two-sided 95% one."""
        if self.tolerance is None:
            low = min(lower_bound(self.proof or self.sample, PASS_ALPHA / 2), self.sample.mean)
            return low, upper_bound(self.sample, PASS_ALPHA / 2)
        if self.better == "zero":
            low_alpha = high_alpha = PASS_ALPHA if self.verdict == "pass" else self.alpha / 2
        elif self.better == "higher":
            low_alpha, high_alpha = PASS_ALPHA, self.alpha
        else:
            return self._proven_harm(), upper_bound(self.sample, PASS_ALPHA)
        return lower_bound(self.sample, low_alpha), upper_bound(self.sample, high_alpha)

    def units_to_settle(self) -> int | None:
        """About how many more units would settle it, if they score like those so far."""
        if (tolerance := self.tolerance) is None or not self.sample:
            return None
        future = replace(self, sample=_without_luck(self.sample))
        step = bisect_left(
            _GROWTH_STEPS, True, key=lambda n: future._verdict(tolerance, n) != "inconclusive"
        )
        if step == len(_GROWTH_STEPS):
            return None
        return math.ceil(len(self.sample) * (_GROWTH_STEPS[step] - 1))

    def _proven_harm(self) -> float:
        proven = lower_bound(self.proof, self.alpha) if self.proof else 0.0
        return min(proven, self.sample.mean)

    def _verdict(self, tolerance: float, copies: float) -> Verdict:
        if not self.sample:
            return "inconclusive"
        limit = -tolerance if self.better == "higher" else tolerance
        harms = self._harms(self.sample)
        if self.proof and any(
            harm.mean > limit and exceeds(proof, limit, self.alpha / len(harms), copies)
            for harm, proof in zip(harms, self._harms(self.proof), strict=True)
        ):
            return "fail"
        if self.one_case_is_proof:
            limit = RULED_OUT_RATE
        cleared = all(exceeds(-harm, -limit, PASS_ALPHA, copies) for harm in harms)
        return "pass" if cleared or limit >= harms[0].ceiling else "inconclusive"

    def _harms(self, sample: Sample) -> list[Sample]:
        """The sample, turned so that more is worse, once for each way in which it can go wrong."""
        if self.better == "zero":
            return [sample, -sample]
        return [sample if self.better == "lower" else -sample]


def _error(sample: Sample) -> float:
    return float(sample.scores.std()) / math.sqrt(len(sample))


def _without_luck(sample: Sample) -> Sample:
    """Among many gaps, one is near the tolerance by chance. It will not stay there."""
    if sample.floor >= 0 or abs(sample.mean) > _LUCKY_ERRORS * _error(sample):
        return sample
    return replace(sample, scores=(sample.scores - sample.mean).clip(sample.floor, sample.ceiling))


def fewest_units_to_pass(better: Better, tolerance: float) -> int | None:
    """How many flawless units a pass takes. A noisy system needs more."""
    flawless = Sample(np.full(10, float(better == "higher")), -1.0 if better == "zero" else 0.0)
    judgement = Judgement(flawless, None, better, tolerance, AUDIT_ALPHA)
    more = 0 if judgement.verdict == "pass" else judgement.units_to_settle()
    return None if more is None else len(flawless) + more
