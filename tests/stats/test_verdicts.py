import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csc_array

from recvet.stats.betting import Sample, exceeds, hardest_to_clear, upper_bound
from recvet.stats.verdicts import Judgement, fewest_units_to_pass
from simulation.scores import SHAPES, verdict_with_looks


def judge(scores, better="lower", tolerance=0.05, floor=0.0, alpha=0.05):
    sample = Sample(np.array(scores, dtype=float), floor)
    return Judgement(sample, sample, better, tolerance, alpha)


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
def test_at_the_tolerance_neither_verdict_comes_more_than_5_percent_of_the_time(shape):
    rng = np.random.default_rng(0)
    verdicts = [verdict_with_looks(SHAPES[shape](rng, 320), 0.05) for _ in range(400)]
    assert verdicts.count("fail") <= 20
    assert verdicts.count("pass") <= 20


def test_twenty_zeros_prove_no_rate_of_zero():
    judgement = judge([0] * 20)
    assert judgement.verdict == "inconclusive"
    assert judgement.interval()[1] > 1 - 0.05 ** (1 / 20)


@pytest.mark.parametrize(
    ("scores", "better", "tolerance", "verdict"),
    [
        ([0.0] * 100, "lower", 0.05, "pass"),
        ([0.5] * 20, "lower", 0.05, "fail"),
        ([0.9] * 100, "higher", 0.5, "pass"),
        ([0.1] * 100, "higher", 0.5, "fail"),
        ([-0.5] * 20, "zero", 0.05, "fail"),
        ([0.01, -0.01] * 50, "zero", 0.05, "pass"),
        ([], "lower", 0.05, "inconclusive"),
        ([0.5] * 20, "lower", None, "info"),
        ([0] * 999 + [1], "lower", 0, "fail"),
        ([0] * 100, "lower", 0, "pass"),
        ([0] * 10, "lower", 0, "inconclusive"),
    ],
)
def test_verdicts(scores, better, tolerance, verdict):
    assert judge(scores, better, tolerance, floor=-(better == "zero")).verdict == verdict


@given(
    st.lists(st.floats(0, 1), min_size=1, max_size=8),
    st.integers(1, 40),
    st.sampled_from(["lower", "higher", "zero"]),
    st.floats(0.01, 0.99),
)
def test_the_interval_is_the_one_that_the_verdict_used(scores, copies, better, tolerance):
    judgement = judge(scores * copies, better, tolerance, floor=-(better == "zero"), alpha=0.002)
    low, high = judgement.interval()
    accepted = {"lower": (-2, tolerance), "higher": (tolerance, 2), "zero": (-tolerance, tolerance)}
    least, most = accepted[better]
    assert low - 1e-9 <= judgement.sample.mean <= high + 1e-9
    assert (judgement.verdict == "pass") == (least < low and high < most)
    assert (judgement.verdict == "fail") == (high < least or most < low)


def test_the_units_foretold_do_settle_it():
    scores = [0, 0, 0, 0.1]
    more = judge(scores * 5).units_to_settle()
    assert judge(scores * (5 + more // 4 + 1)).verdict == "pass"
    assert judge(scores * (5 + more // 8)).verdict == "inconclusive"


def test_fewest_units_to_pass_is_close_to_the_true_number():
    true = next(n for n in range(1, 200) if judge([0] * n).verdict == "pass")
    assert true <= fewest_units_to_pass("lower", 0.05) <= 1.1 * true


def test_weights_give_a_ratio_of_sums():
    sample = Sample(np.array([1.0, 0.0] * 200), weights=np.array([0.1, 0.9] * 200))
    assert sample.mean == pytest.approx(0.1)
    assert 0.1 < upper_bound(sample, 0.05) < 0.15


def test_if_the_hardest_gap_is_cleared_then_all_are():
    rng = np.random.default_rng(0)
    gaps = rng.choice([-0.2, 0, 0.2], size=(110, 40), p=[0.2, 0.6, 0.2])
    cleared = [
        all(exceeds(Sample(sign * gaps[:, column], -1), -0.05, 0.05) for sign in (1, -1))
        for column in hardest_to_clear(csc_array(gaps), 0.05)
    ]
    assert cleared == sorted(cleared)
    assert set(cleared) == {False, True}
