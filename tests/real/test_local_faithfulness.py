"""Faithfulness on the demo's model and its data."""

import pytest
from support.audits import finding
from support.movielens import movielens

import recvet

pytestmark = pytest.mark.real

CHECK = "explainability.faithfulness"


def test_a_model_that_copies_its_prompts_example_is_caught(tmp_path):
    (tmp_path / "prompt.j2").write_text(
        "Example. I watched: Alien (1979).\n1. The Thing (1982) - because you liked Alien\n\n"
        'I watched: {{ user.history | map("label") | join("; ") }}.\n'
        "Recommend a film. Answer as in the example."
    )
    movies, ratings, _ = movielens(tmp_path)
    results = recvet.audit(
        {"kind": "local", "max_tokens": 32, "temperature": 0, "prompt": tmp_path / "prompt.j2"},
        recvet.Dataset.load(movies, ratings),
        checks=[CHECK],
        config={"k": 1, "audit": {"history": 3}, "checks": {CHECK: {"examples": 0}}},
        max_subjects=4,
        out=tmp_path / "run",
    ).to_dict()
    assert finding(results, "invented_rate", picks="try")["value"] > 0
    assert finding(results, "steadiness", picks="try")["value"] == 1
