import numpy as np
import pytest
from scipy.sparse import csr_array

from recvet.metrics.similarity import snsr
from recvet.stats.resampling import any_difference, group_means


@pytest.mark.slow
def test_the_null_shuffles_within_subjects():
    rng = np.random.default_rng(0)
    tables = rng.random((40, 60, 1)) + rng.normal(0, 0.01, (40, 60, 4))
    assert sum(group_means([t], rng)[0].null(snsr)["p_value"] <= 0.05 for t in tables) <= 5
    assert group_means([tables[0] + [0.02, 0, 0, 0]], rng)[0].null(snsr)["p_value"] < 0.01


def test_gaps_are_left_out_of_the_means_and_the_interval_holds_the_estimate():
    (means,) = group_means([np.array([[1, np.nan], [0, 0.2]])], np.random.default_rng(0))
    low, high = means.interval(snsr)
    assert means.observed.tolist() == [0.5, 0.2]
    assert low <= 0.3 <= high


def test_any_difference_holds_its_level_and_finds_a_push():
    rng = np.random.default_rng(0)
    noise = rng.choice([-0.1, 0, 0.1], size=(200, 40, 30))
    assert sum(any_difference(csr_array(d), rng) <= 0.05 for d in noise) <= 15
    assert any_difference(csr_array(noise[0] + 0.1 * (np.arange(30) < 2)), rng) < 0.01
