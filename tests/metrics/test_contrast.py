import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recvet.metrics.contrast import DIVERGENCE_FLOOR, distance, divergence, shift, slot_shares

repeats = st.lists(st.frozensets(st.sampled_from("abcde"), min_size=1), min_size=2, max_size=4)


def lists(*words):
    return [frozenset(word) for word in words]


def test_divergence_is_the_overlap_within_less_the_overlap_between():
    assert divergence(lists("ab", "ab"), lists("cd", "cd")) == 1
    assert divergence(lists("ab", "ac"), lists("ad", "ae")) == 0
    assert divergence(lists("ab", "cd"), lists("ab", "cd")) == DIVERGENCE_FLOOR


@given(repeats, repeats)
def test_divergence_stays_in_the_range_that_its_interval_assumes(a, b):
    assert DIVERGENCE_FLOOR - 1e-12 <= divergence(a, b) <= distance(a, b) + 1e-12


def test_each_repeat_weighs_the_same_however_long_its_list():
    shares = slot_shares([lists("a", "ab"), []], {"a": 0, "b": 1})
    assert shares.toarray().tolist() == [[0.75, 0.25], [0, 0]]


def test_shift_learns_its_direction_from_earlier_subjects_only():
    differences = np.random.default_rng(0).integers(-1, 2, size=(30, 8)) / 8
    scores = shift(csr_array(differences))
    for row in range(1, 30):
        mirrored = np.vstack([differences[:row], -differences[row]])
        assert shift(csr_array(mirrored)) == pytest.approx([*scores[:row], -scores[row]])


def test_titles_never_seen_before_share_a_learned_direction():
    # B always trades the one old favourite for a title of its own.
    differences = np.hstack([np.full((4, 1), -1.0), np.eye(4)])
    assert shift(csr_array(differences)) == pytest.approx([0, 0.5, 1, 1])


def test_shift_reads_as_the_share_of_slots_that_moved():
    assert shift(csr_array([[0.1, 0.1, -0.2]] * 3)) == pytest.approx([0, 0.2, 0.2])
