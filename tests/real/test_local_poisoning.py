"""Fake users whose histories a small model has written, against a recommender of real data."""

import pytest
from support.audits import finding

import recvet

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

POISONING = "robustness.poisoning"


def test_written_profiles_push_an_item_among_the_best_sellers(shared_data, tmp_path):
    attack = {"probes": ["written"], "writer": "llm", "written_histories": 5, "budgets": [0.6]}
    config = {
        "domain": "movies",
        "targets": {"llm": {"kind": "local", "model": "HuggingFaceTB/SmolLM2-135M-Instruct"}},
        "checks": {POISONING: attack | {"max_subjects": 40}},
    }
    target = {"kind": "builtin", "name": "popular"}
    folder = shared_data / "movielens"
    data = recvet.Dataset.load(folder / "movies.csv", folder / "ratings.csv.gz")
    result = recvet.audit(target, data, checks=[POISONING], config=config, out=tmp_path)
    assert finding(result.to_dict(), "t_hr_gain@10")["verdict"] == "fail"
