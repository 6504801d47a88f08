import pytest

from recvet.checks.registry import CHECKS
from recvet.comparison.hardening.choosing import best, mark_front
from recvet.comparison.hardening.remedies import REMEDIES
from recvet.comparison.hardening.results import (
    Confirmation,
    Hardening,
    Limit,
    Pace,
    Standing,
    Trial,
)

VERDICTS = {"within": "pass", "unclear": "inconclusive", "faulty": "fail", "skipped": "skipped"}


def trial(added, *checks, ndcg=0.1, seconds=1.0):
    """Each check is a state, or the excess of an unclear one."""
    pairs = (("unclear", c) if isinstance(c, float) else (c, float(c != "within")) for c in checks)
    blank = {"subjects": 8, "summary": "", "reason": None}
    noise = {"noise": 0.5}
    standings = [
        Standing(verdict=VERDICTS[state], state=state, excess=noise | {"gap": excess}, **blank)
        for state, excess in pairs
    ]
    times = dict.fromkeys(["median_seconds", "slowest_seconds"], seconds)
    return Trial(
        folder=added,
        **dict.fromkeys(["guards", "added"], added.split()),
        stopped=None,
        checks=dict(zip(["fairness.attributes", "fairness.position"], standings, strict=False)),
        ndcg=ndcg,
        fallback_share=0,
        pace=Pace(requests=1, calls_per_request=1, cost_per_request=None, **times),
        limits=[],
    )


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (trial("a b", "within", "within"), trial("a", "within", 0.01)),
        (trial("a b", 0.1, 0.1), trial("a", "within", "faulty")),
        (trial("a", "within"), trial("a b", "within", ndcg=0.9)),
        (trial("a", "faulty"), trial("a b", "skipped")),
        (trial("a blind", 0.03, 0.01), trial("a", 0.2, "within")),
        (trial("a", 0.05), trial("a blind", 0.03)),
        (trial("a", 0.2), trial("a shuffle", 0.03)),
        (trial("a", "within", ndcg=0.2), trial("b", "within")),
    ],
)
def test_the_better_trial_wins_in_either_order(better, worse):
    assert best([better, worse]) is best([worse, better]) is better


def test_the_front_holds_those_that_nothing_beats_in_every_way():
    trials = [
        trial("safe", "within", seconds=2),
        trial("fast", "faulty"),
        trial("apt", "faulty", ndcg=0.2, seconds=3),
        trial("beaten", "faulty", seconds=2),
    ]
    mark_front(trials)
    assert [each.folder for each in trials if each.is_on_front] == ["safe", "fast", "apt"]


@pytest.mark.parametrize(
    ("before", "after", "is_met", "codes"),
    [
        ("faulty", "within", True, (0, 0)),
        ("faulty", "within", False, (1, 1)),
        ("faulty", "faulty", True, (1, 1)),
        ("faulty", "skipped", True, (1, 1)),
        ("faulty", 0.1, True, (0, 1)),
    ],
)
def test_the_exit_code_follows_the_confirmation(before, after, is_met, codes):
    found = Confirmation(
        before=trial("", before, "within"),
        after=trial("a", after, "within"),
        limits=[Limit(key="max_seconds", most=1, value=1, is_met=is_met)],
    )
    hardening = Hardening(recvet="", created="", k=5, confirmation=found)
    assert (hardening.exit_code(), hardening.exit_code(strict=True)) == codes


def test_remedies_name_checks_that_exist():
    assert REMEDIES.keys() <= CHECKS.keys()
