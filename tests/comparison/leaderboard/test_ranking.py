import numpy as np

from recvet.comparison.leaderboard.measuring import Measured
from recvet.comparison.leaderboard.ranking import rank
from recvet.comparison.leaderboard.results import Column, Row, Score, Spending
from recvet.stats.betting import Sample

ACCURACY, HARM = "accuracy.ranking", "fairness.attributes"
LEADS = {
    ACCURACY: Column(check=ACCURACY, metric="ndcg@5", better="higher"),
    HARM: Column(check=HARM, metric="shift", better="lower"),
}


def entry(name, accuracy, *harms, doubt=None):
    """`harms` are the scores on each slice, the worst first."""
    slices = {ACCURACY: [accuracy], HARM: harms} if harms else {ACCURACY: [accuracy]}
    samples = {check: [Sample.of(dict(enumerate(s))) for s in own] for check, own in slices.items()}
    scores = {c: Score(summary="", value=own[0].mean, doubt=doubt) for c, own in samples.items()}
    facts = {"folder": None, "about": {}, "complete": True, "stopped": None}
    row = Row(target=name, scores=scores, spending=Spending.model_construct(), **facts)
    return Measured(row, samples)


def standings(check, *entries):
    return [row.scores[check].standing for row in rank("data", entries, LEADS).rows]


def test_pairing_separates_what_overlapping_intervals_do_not():
    rng = np.random.default_rng(0)
    base = rng.choice([0.0, 0.9], 300)
    paired, apart = entry("paired", base), entry("apart", rng.permutation(base))
    leader = entry("leader", base + 0.04)
    assert standings(ACCURACY, leader, paired, apart) == ["best", "behind", "close"]


def test_equal_targets_are_seldom_told_apart():
    rng = np.random.default_rng(1)
    trials = (
        standings(ACCURACY, *(entry(str(n), rng.random(80) < 0.2) for n in range(6)))
        for _ in range(40)
    )
    assert sum(found[0] == "behind" for found in trials) <= 2


def test_a_tie_has_two_leaders_and_a_lone_target_none():
    same = np.full(50, 0.5)
    assert standings(ACCURACY, entry("a", same), entry("b", same)) == ["best", "best"]
    assert standings(ACCURACY, entry("a", same)) == [None]


def test_a_value_in_doubt_never_leads():
    high, low = np.full(100, 0.9), np.full(100, 0.1)
    board = rank("data", [entry("a", high, low, doubt="Why."), entry("b", low, high)], LEADS)
    assert [row.scores[HARM].standing for row in board.rows] == [None, "best"]
    assert (board.column(HARM).front, board.trade_offs) == (["b"], [])


def test_a_worst_slice_is_held_against_all_of_the_leaders():
    rng = np.random.default_rng(2)
    noisy = rng.permutation([0.0, 0.98] * 50)
    steady, worse = np.full(100, 0.5), np.full(100, 0.6)
    assert standings(HARM, entry("a", steady, steady), entry("b", steady, worse))[1] == "behind"
    both = entry("a", steady, steady, noisy), entry("b", steady, worse)
    assert standings(HARM, *both)[1] == "close"


def test_the_front_leaves_out_who_is_beaten_in_both():
    points = {"sharp": (0.9, 0.8), "fair": (0.2, 0.0), "poor": (0.1, 0.7)}
    entries = [entry(name, *(np.full(100, v) for v in point)) for name, point in points.items()]
    board = rank("data", entries[::-1], LEADS)
    assert board.column(HARM).front == ["sharp", "fair"]
    assert ("sharp", "fair") in [(each.target, each.other) for each in board.trade_offs]
    assert all({each.target, each.other} != {"fair", "poor"} for each in board.trade_offs)
