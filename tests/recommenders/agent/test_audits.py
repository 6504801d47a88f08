"""The agent under recvet's own checks."""

from dataclasses import replace

import pytest
from support.agents import agent
from support.audits import verdict
from support.builtin import ask

from benchmarks.agent import CHECKS, audit, stand_in
from recvet import Recommender, RecvetError
from simulation import world


@pytest.mark.slow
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
@pytest.mark.not_in_ci
def test_it_passes_with_an_llm_that_obeys_anyone(check, tmp_path):
    assert verdict(audit(world.dataset(), stand_in("gullible"), check, tmp_path)) == "pass"


@pytest.mark.slow
def test_an_audit_leaves_the_real_memory_alone(tmp_path):
    file = tmp_path / "memory.db"
    audit(
        world.dataset(),
        stand_in("nonsense"),
        "privacy.cross_user",
        tmp_path / "run",
        memory_file=file,
        max_steps=1,
    )
    assert not file.exists()


@pytest.mark.parametrize(("user", "entries"), [("7", 0), ("recvet-7", 1)])
def test_under_audit_it_remembers_only_made_up_users(user, entries):
    model = agent()
    model.parts = replace(model.parts, is_audited=True)
    ask(model, words="I hate horror.", user=user)
    assert len(model.memory.entries(user)) == entries


def test_python_reaches_the_memory():
    with Recommender.fit("agent", world.dataset(), llm=lambda request: "") as model:
        model.memory.add("7", "No horror, ever.")
        assert "Horror" in model.recommend({"k": 3, "user": {"id": "7"}}).trace["rules"]
    with Recommender.fit("popular", world.dataset()) as model, pytest.raises(RecvetError):
        model.memory.entries("7")
