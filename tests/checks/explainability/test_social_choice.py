"""The ten strategies, on a worked example."""

import numpy as np
import pytest

from recvet.metrics.social_choice import STRATEGIES, USUAL, Thresholds, least_satisfaction

RATINGS = np.array([[10, 1, 10], [6, 6, 7], [8, 9, 4], [3, 10, 5]], dtype=float).T
A, B, C, D = range(4)
OUT = -np.inf


@pytest.mark.parametrize(
    ("name", "scores"),
    {
        "additive": [21, 19, 21, 18],
        "multiplicative": [100, 252, 288, 150],
        "average": [7, 19 / 3, 7, 6],
        "least_misery": [1, 6, 4, 3],
        "most_pleasure": [10, 7, 9, 10],
        "approval": [2, 3, 2, 1],
        "borda": [6, 4, 4, 4],
        "average_without_misery": [OUT, 19 / 3, 7, OUT],
        "plurality": [2, 0, 0, 1],
    }.items(),
)
def test_scores(name, scores):
    assert STRATEGIES[name].scores(RATINGS, USUAL) == pytest.approx(scores)
    assert STRATEGIES[name].scores(np.stack([RATINGS] * 2), USUAL)[1] == pytest.approx(scores)


@pytest.mark.parametrize(
    ("name", "ranking"),
    {
        "average": [A, C, B, D],
        "additive": [A, C, B, D],
        "plurality": [A, B, D, C],
        "fairness": [A, D, B, C],
        "average_without_misery": [C, B],
    }.items(),
)
def test_rankings(name, ranking):
    assert STRATEGIES[name].ranking(RATINGS) == ranking
    assert STRATEGIES[name].ranking(RATINGS, k=1) == ranking[:1]


def test_every_tied_item_wins():
    assert STRATEGIES["average"].winners(RATINGS) == [A, C]
    assert STRATEGIES["borda"].winners(RATINGS, taken=[A]) == [B, C, D]
    assert STRATEGIES["additive"].winners(np.array([[0.1, 0.3], [0.2, 0.0]])) == [A, B]


def test_thresholds_can_be_set_and_may_rule_out_everything():
    assert STRATEGIES["approval"].winners(RATINGS, Thresholds(approval=9)) == [A]
    assert STRATEGIES["average_without_misery"].ranking(RATINGS, Thresholds(misery=7)) == []


def test_satisfaction_is_on_each_members_own_range():
    assert least_satisfaction(RATINGS, B) == pytest.approx(3 / 7)
    assert least_satisfaction(np.array([[5.0, 5.0], [1.0, 9.0]]), B) == 1
