"""How much worse one sample's mean is than another's, as bounds that stats/ can give."""

from dataclasses import dataclass, replace

from recvet.core.findings import Better
from recvet.stats.betting import Sample, lower_bound


@dataclass(frozen=True)
class Harm:
    """The change in the worse direction. Where zero is best, it is |after| − |before|.

    Where lower is better, a mean below zero counts as zero: to lose a head start is no harm.
    """

    before: Sample
    after: Sample
    better: Better

    @classmethod
    def between(cls, before: Sample, after: Sample, better: Better) -> "Harm | None":
        """On the units that both have scored, or None if there are none."""
        if before.units and after.units:
            before = _cut_like(before, after)
            after = _cut_like(after, before)
        return cls(before, after, better) if before and after else None

    @property
    def is_paired(self) -> bool:
        """A difference of two ratios of sums is not the mean of any differences."""
        is_plain = self.before.weights is None and self.after.weights is None
        return is_plain and bool(self.before.units) and self.before.units == self.after.units

    @property
    def value(self) -> float:
        before, after = self.before.mean, self.after.mean
        harms = {"lower": max(after, 0) - max(before, 0), "higher": before - after}
        return harms.get(self.better, abs(after) - abs(before))

    def at_least(self, alpha: float) -> float:
        """Bounding a minimum needs no split of α, and picking the larger of two bounds does."""
        a, b, half = self.after, self.before, alpha / 2
        if self.better == "higher":
            return self._least_sum(-a, b, alpha)
        if self.better == "zero":
            # |a| − |b| is the larger of min(a − b, a + b) and min(−a − b, −a + b).
            return max(min(self._least_sum(x, y, half) for y in (b, -b)) for x in (a, -a))
        if min(a.floor, b.floor) >= 0:
            return self._least_sum(a, -b, alpha)
        # max(a, 0) − max(b, 0) is the larger of min(a − b, a) and min(−b, 0).
        rise = min(self._least_sum(a, -b, half), lower_bound(a, half))
        return max(rise, min(lower_bound(-b, half), 0))

    def at_most(self, alpha: float) -> float:
        return -Harm(self.after, self.before, self.better).at_least(alpha)

    def _least_sum(self, one: Sample, other: Sample, alpha: float) -> float:
        if not self.is_paired:
            return lower_bound(one, alpha / 2) + lower_bound(other, alpha / 2)
        reach = one.floor + other.floor, one.ceiling + other.ceiling
        return lower_bound(Sample(one.scores + other.scores, *reach), alpha)


def _cut_like(sample: Sample, model: Sample) -> Sample:
    """The units that `model` has too, in its order."""
    places = {unit: place for place, unit in enumerate(sample.units)}
    units = [unit for unit in model.units if unit in places]
    kept = [places[unit] for unit in units]
    weights = None if sample.weights is None else sample.weights[kept]
    return replace(sample, scores=sample.scores[kept], weights=weights, units=units)
