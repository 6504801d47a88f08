"""From signals to chances: one logistic model for everyone, and a correction for each group."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.special import expit

from recvet.guards.confidence.signals import SIGNALS
from recvet.stats.betting import Floats
from recvet.stats.logistic import logistic

_RIDGE = 1.0
# A group's correction is halved where its items hold as much information as about 20 hits.
_RIDGE_OF_A_GROUP = 20.0
_FEWEST_IN_A_GROUP = 5


class Judged(NamedTuple):
    """One list's signals, and which of its items were hits."""

    signals: Floats
    hits: Floats


class Calibrator(BaseModel):
    """`low`, `mean` and `high` describe the signals that it was fitted on."""

    low: list[float]
    mean: list[float]
    high: list[float]
    weights: list[float]
    intercept: float
    corrections: dict[str, tuple[float, float]] = {}
    """By group: what is added to the intercept, and to the slope of the logit."""

    @classmethod
    def fit(cls, lists: Sequence[Judged], groups: Sequence[str]) -> "Calibrator":
        signals, hits = _pooled(lists)
        known = np.ma.masked_invalid(signals)
        mean = known.mean(axis=0).filled(0) if len(hits) else np.zeros(SIGNALS)
        centred = np.nan_to_num(signals - mean)
        low, high = centred.min(axis=0, initial=0), centred.max(axis=0, initial=0)
        # Each is scaled to about unit variance, so that the ridge treats all alike.
        spread = np.sqrt(np.square(centred).sum(axis=0) / max(len(hits), 1)) + 0.01
        fitted = logistic(_with_ones(centred / spread), hits, _RIDGE)
        whole = cls(
            low=(mean + low).tolist(),
            mean=mean.tolist(),
            high=(mean + high).tolist(),
            weights=(fitted[1:] / spread).tolist(),
            intercept=fitted[0],
        )
        members: dict[str, list[Judged]] = {}
        for judged, group in zip(lists, groups, strict=True):
            members.setdefault(group, []).append(judged)
        whole.corrections = {
            group: whole._correction(own)
            for group, own in members.items()
            if len(own) >= _FEWEST_IN_A_GROUP
        }
        return whole

    def chances(self, signals: Floats, group: str) -> Floats:
        shift, tilt = self.corrections.get(group, (0, 0))
        return np.asarray(expit(self.intercept + shift + (1 + tilt) * self._lead(signals)))

    def _lead(self, signals: Floats) -> Floats:
        """Over the average item, in logits. Beyond what was seen, a signal counts no further."""
        low, mean, high, weights = self._arrays
        centred = np.minimum(np.maximum(signals, low), high) - mean
        return np.asarray(np.where(np.isnan(centred), 0, centred) @ weights)

    def _correction(self, lists: Sequence[Judged]) -> tuple[float, float]:
        signals, hits = _pooled(lists)
        lead = self._lead(signals)
        shift, tilt = logistic(_with_ones(lead), hits, _RIDGE_OF_A_GROUP, self.intercept + lead)
        return float(shift), float(tilt)

    @cached_property
    def _arrays(self) -> Floats:
        return np.array([self.low, self.mean, self.high, self.weights])


def _pooled(lists: Sequence[Judged]) -> Judged:
    return Judged(np.vstack([each.signals for each in lists]), np.hstack([e.hits for e in lists]))


def _with_ones(features: Floats) -> Floats:
    return np.column_stack([np.ones(len(features)), features])
