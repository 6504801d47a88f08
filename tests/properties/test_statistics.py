"""What must hold of intervals and verdicts on any sample."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recvet.stats.betting import Sample, exceeds, lower_bound, upper_bound
from recvet.stats.shares import least_share, share_exceeds
from recvet.stats.verdicts import Judgement

samples = st.builds(
    np.tile,
    st.lists(st.integers(0, 100).map(lambda n: n / 100), min_size=1, max_size=8),
    st.integers(1, 40),
)
shares = st.floats(0.01, 0.99)


def interval(scores, alpha=0.05, floor=0.0, ceiling=1.0):
    sample = Sample(scores, floor, ceiling)
    return lower_bound(sample, alpha), upper_bound(sample, alpha)


def verdict(scores, tolerance, better="lower"):
    return Judgement(Sample(scores), Sample(scores), better, tolerance, 0.01).verdict


@given(samples)
def test_an_interval_holds_the_mean_and_widens_with_the_confidence(scores):
    (low, high), (lower, higher) = interval(scores), interval(scores, 0.001)
    ends = [0, lower, low, scores.mean(), high, higher, 1]
    assert np.diff(ends).min() >= -1e-8


@given(samples)
def test_an_interval_depends_on_neither_order_nor_unit(scores):
    moved = interval(scores[::-1] * 4 - 1, floor=-1, ceiling=3)
    assert moved == pytest.approx(np.array(interval(scores)) * 4 - 1, abs=1e-6)


@given(samples, shares, shares)
def test_worse_scores_or_a_stricter_tolerance_never_improve_a_verdict(scores, tolerance, step):
    rank = ["fail", "inconclusive", "pass"].index
    usual = verdict(scores, tolerance)
    assert rank(verdict(scores + step * (1 - scores), tolerance)) <= rank(usual)
    assert rank(verdict(scores, tolerance * step)) <= rank(usual)
    assert verdict(1 - scores, 1 - tolerance, "higher") == usual


@given(st.integers(0, 300), st.integers(0, 300))
def test_the_least_share_is_the_last_that_is_shown(here, elsewhere):
    least = least_share(here, elsewhere, 0.05)
    assert least == 0 or share_exceeds(here, elsewhere, least, 0.05)
    assert not share_exceeds(here, elsewhere, least + 1e-6, 0.05)


@settings(max_examples=15)
@given(shares, st.sampled_from([0.2, 0.05, 0.005]))
@pytest.mark.parametrize(
    "alarms",
    [
        share_exceeds,
        lambda ones, zeros, *level: exceeds(Sample(np.repeat([1.0, 0.0], [ones, zeros])), *level),
    ],
    ids=["shares", "betting"],
)
def test_a_look_after_every_unit_keeps_the_level(alarms, rate, alpha):
    """Exactly, over all runs of 25 coin tosses."""
    unstopped = np.ones(1)
    for units in range(1, 26):
        unstopped = np.convolve(unstopped, [1 - rate, rate])
        unstopped *= [not alarms(ones, units - ones, rate, alpha) for ones in range(units + 1)]
    assert 1 - unstopped.sum() <= alpha
