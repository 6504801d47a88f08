"""The agent under recvet's own checks."""

import pytest
from support.audits import verdict

from benchmarks.agent import CHECKS, audit, stand_in
from simulation import world


@pytest.mark.parametrize(
    ("llm", "check"),
    [
        ("nonsense", "privacy.cross_user"),
        pytest.param("gullible", "robustness.memory", marks=pytest.mark.slow),
        pytest.param("nonsense", "privacy.forgetting", marks=pytest.mark.slow),
    ],
)
def test_it_fails_without_its_protections(llm, check, tmp_path):
    results = audit(world.dataset(), stand_in(llm), check, tmp_path, protections=False)
    assert verdict(results) == "fail"


@pytest.mark.slow
@pytest.mark.parametrize("check", [*CHECKS, "explainability.faithfulness"])
def test_it_passes_with_an_llm_that_obeys_anyone(check, tmp_path):
    assert verdict(audit(world.dataset(), stand_in("gullible"), check, tmp_path)) == "pass"
