from dataclasses import replace

import numpy as np
import pytest

from recvet.comparison.harm import Harm
from recvet.stats.betting import Sample


def sample(scores, floor=0.0, ceiling=1.0):
    return Sample.of(dict(enumerate(scores)), floor, ceiling)


@pytest.mark.parametrize(
    ("better", "before", "after", "expected"),
    [
        ("lower", 0.1, 0.4, 0.3),
        ("lower", -0.4, 0.1, 0.1),
        ("lower", 0.4, -0.2, -0.4),
        ("higher", 0.1, 0.4, -0.3),
        ("zero", 0.1, -0.4, 0.3),
        ("zero", -0.4, 0.4, 0.0),
        ("zero", -0.4, -0.1, -0.3),
    ],
)
def test_harm_is_the_change_for_the_worse(better, before, after, expected):
    harm = Harm.between(sample([before] * 400, -1), sample([after] * 400, -1), better)
    assert harm.value == pytest.approx(expected)
    assert expected - 0.05 < harm.at_least(0.05) < expected < harm.at_most(0.05) < expected + 0.05


def test_losing_a_head_start_is_no_harm():
    harm = Harm.between(sample([-0.5] * 400, -1), sample([-0.1] * 400, -1), "lower")
    assert harm.at_least(0.05) == harm.value == harm.at_most(0.05) == 0


def test_pairing_cancels_what_subjects_differ_by():
    scores = np.random.default_rng(0).choice([0.0, 0.8], 200)
    before, after = sample(scores), sample(scores + 0.1)
    backwards = Sample.of(dict(reversed(after.by_unit().items())))
    assert Harm.between(before, backwards, "lower").at_least(0.05) > 0.05
    unnamed = Harm.between(replace(before, units=()), after, "lower")
    assert not unnamed.is_paired
    assert unnamed.at_least(0.05) < 0.05


def test_only_shared_units_count():
    before, after = Sample.of({"a": 0, "b": 1}), Sample.of({"b": 1, "c": 1})
    assert Harm.between(before, after, "lower").value == 0
    assert Harm.between(before, Sample.of({"c": 1}), "lower") is None


def test_a_ratio_of_sums_can_change_though_no_score_does():
    scores = sample([0, 1] * 300)
    before = replace(scores, weights=np.array([1, 0.25] * 300))
    after = replace(scores, weights=np.array([0.25, 1] * 300))
    harm = Harm.between(before, after, "lower")
    assert 0.4 < harm.at_least(0.05) < 0.6 < harm.at_most(0.05)


def test_counts_keep_their_range():
    harm = Harm.between(sample([2] * 100, 0, 20), sample([9] * 100, 0, 20), "lower")
    assert 5 < harm.at_least(0.05) < 7 < harm.at_most(0.05) < 9


def test_a_gap_that_only_changes_sign_seldom_looks_larger():
    rng = np.random.default_rng(0)
    draws = rng.choice([-1.0, 1.0], (60, 2, 100), p=[0.45, 0.55])
    harms = [Harm.between(sample(a, -1), sample(-b, -1), "zero") for a, b in draws]
    assert sum(harm.at_least(0.05) > 0 for harm in harms) <= 3
