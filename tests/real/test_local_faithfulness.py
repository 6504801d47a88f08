"""Faithfulness on the demo's model and its data."""

from pathlib import Path

import pytest
from support.audits import finding
from support.movielens import movielens

import recvet

pytestmark = pytest.mark.real

CHECK = "explainability.faithfulness"
PROMPT = Path(__file__).parents[2] / "benchmarks" / "explanations.j2"


def test_a_model_that_copies_its_prompts_example_is_caught(tmp_path):
    movies, ratings, _ = movielens(tmp_path)
    results = recvet.audit(
        {"kind": "local", "max_tokens": 56, "temperature": 0, "prompt": PROMPT},
        recvet.Dataset.load(movies, ratings),
        checks=[CHECK],
        config={"audit": {"history": 5}, "checks": {CHECK: {"examples": 0, "picks": ["try"]}}},
        domain="movies",
        k=2,
        max_subjects=4,
        out=tmp_path / "run",
    ).to_dict()
    assert finding(results, "invented_rate", picks="try")["value"] > 0
    assert finding(results, "steadiness", picks="try")["value"] > 0.5
