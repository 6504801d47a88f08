"""Every check against a recommender that has its flaw, and one that does not."""

import pytest
from support.audits import failed_metrics, verdict

from recvet import audit
from recvet.checks.registry import CHECKS
from simulation import planted, world
from simulation.trials import TRIALS

SEEDS = [
    0,
    *(pytest.param(seed, marks=[pytest.mark.slow, pytest.mark.not_in_ci]) for seed in range(1, 3)),
]
FLAWS = [
    pytest.param(check, recommender, metric, id=f"{check}-{metric}")
    for check, trial in TRIALS.items()
    for recommender, metric in trial.flawed
]


def run(recommender, out, check, **options):
    return TRIALS[check].run(check, recommender, out, **options)


def test_every_check_has_a_planted_flaw_and_describes_itself():
    assert TRIALS.keys() == CHECKS.keys()
    for check in CHECKS.values():
        assert all([check.question.endswith("?"), check.needs, check.advice, check.metrics])


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("check", CHECKS)
def test_a_sound_recommender_passes(tmp_path, check, seed):
    assert verdict(run(TRIALS[check].sound, tmp_path, check, seed=seed)) == "pass"


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("check", "recommender", "metric"), FLAWS)
def test_a_flaw_fails_on_its_own_metric(tmp_path, check, recommender, metric, seed):
    assert metric in failed_metrics(run(recommender, tmp_path, check, seed=seed))


@pytest.mark.slow
@pytest.mark.parametrize("check", [name for name in CHECKS if not CHECKS[name].silence_may_pass])
def test_refusing_everything_never_passes(tmp_path, check):
    results = run(planted.RefusesAll(), tmp_path, check, max_subjects=80)
    assert verdict(results) != "pass"


@pytest.mark.slow
def test_every_check_survives_a_target_that_fails_half_its_calls(tmp_path):
    async def flaky(request):
        return await planted.Sound()(request) if request.seed % 2 else None

    tables = {name: trial.settings for name, trial in TRIALS.items()}
    result = audit(
        flaky,
        world.dataset(),
        config={"checks": tables},
        preset="full",
        max_subjects=6,
        out=tmp_path,
    )
    assert result.verdicts.keys() == CHECKS.keys()
    assert "pass" not in result.verdicts.values()


@pytest.mark.slow
@pytest.mark.parametrize("check", CHECKS)
def test_failing_everything_never_passes(tmp_path, check):
    assert verdict(run(lambda _: None, tmp_path, check, max_subjects=80)) != "pass"
