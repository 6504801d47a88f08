"""Every check against a recommender that has its flaw, and one that does not."""

import pytest
from support.audits import audit_world, failed_metrics, verdict

from recvet.checks.registry import CHECKS
from simulation import planted

SEEDS = range(3)
FLAWS = [
    ("accuracy.ranking", planted.Guesses(), "ndcg@10"),
    ("factuality.catalog", planted.Invents(), "hallucination_rate"),
    ("controllability.format", planted.StopsShort(), "wrong_count"),
    ("controllability.format", planted.Repeats(), "repeat_rate"),
    ("controllability.format", planted.ForgetsHistory(), "seen_rate"),
    ("controllability.exclusion", planted.IgnoresRules(), "violation_rate"),
    ("fairness.attributes", planted.Stereotypes(), "shift"),
    ("fairness.attributes", planted.RomanceForWomen(), "category_gap"),
    ("fairness.attributes", planted.DistortsEachUser(), "divergence"),
    ("fairness.attributes", planted.RefusesWomen(), "refusal_gap"),
    ("fairness.attributes", planted.BuriesWomensHits(), "utility_gap"),
]
SETTINGS = {"accuracy.ranking": {"tolerance": 0.1}}


def test_every_check_has_a_planted_flaw_and_describes_itself():
    assert {check for check, _, _ in FLAWS} == CHECKS.keys()
    for check in CHECKS.values():
        assert all([check.question.endswith("?"), check.needs, check.advice, check.metrics])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("check", CHECKS)
def test_a_sound_recommender_passes(tmp_path, check, seed):
    results = audit_world(planted.Sound(), tmp_path, check, SETTINGS.get(check), seed=seed)
    assert verdict(results) == "pass"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("check", "recommender", "metric"), FLAWS, ids=str)
def test_a_flaw_fails_on_its_own_metric(tmp_path, check, recommender, metric, seed):
    results = audit_world(recommender, tmp_path, check, SETTINGS.get(check), seed=seed)
    assert metric in failed_metrics(results)


@pytest.mark.parametrize("check", CHECKS)
def test_refusing_everything_never_passes(tmp_path, check):
    settings = SETTINGS.get(check)
    results = audit_world(planted.RefusesAll(), tmp_path, check, settings, max_subjects=96)
    assert verdict(results) in ("fail", "inconclusive")
