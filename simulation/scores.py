"""Scores whose true mean sits exactly on the tolerance, where a verdict is most often wrong."""

from collections.abc import Callable

import numpy as np

from recvet.core.findings import Verdict
from recvet.runs.collecting import LOOK_EVERY
from recvet.stats.betting import Sample
from recvet.stats.verdicts import AUDIT_ALPHA, Judgement

MEAN = 0.05

SHAPES: dict[str, Callable[[np.random.Generator, int], Sample]] = {
    "a rare event": lambda rng, n: Sample(np.where(rng.random(n) < MEAN, 1.0, 0.0)),
    "skewed upward": lambda rng, n: Sample(rng.beta(0.1, 1.9, n)),
    "skewed downward": lambda rng, n: Sample(np.where(rng.random(n) < 1 / 22, -1, 0.1), floor=-1),
    "symmetric": lambda rng, n: Sample(rng.uniform(MEAN - 0.5, MEAN + 0.5, n), floor=-1),
    "no variance": lambda _, n: Sample(np.full(n, MEAN)),
}


def verdict_with_looks(sample: Sample, tolerance: float) -> Verdict:
    """The first verdict that an early look gives, with the audit's whole α on this one finding."""
    for size in range(LOOK_EVERY, len(sample) + 1, LOOK_EVERY):
        seen = Sample(sample.scores[:size], sample.floor)
        verdict = Judgement(seen, seen, "lower", tolerance, AUDIT_ALPHA).verdict
        if verdict != "inconclusive":
            return verdict
    return "inconclusive"
