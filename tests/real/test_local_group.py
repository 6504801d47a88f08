"""The group check on the demo's model and its data."""

import pytest
from support.audits import finding, verdict
from support.movielens import movielens

import recvet

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

CHECK = "explainability.group"
# So small a model hardly heeds the ratings, and would otherwise be skipped for that.
SETTINGS = {"sizes": [3], "items": 4, "serves_groups": True}


def test_a_real_model_gives_a_measured_value(tmp_path):
    movies, ratings, _ = movielens(tmp_path)
    results = recvet.audit(
        {"kind": "local", "max_tokens": 128, "temperature": 0},
        recvet.Dataset.load(movies, ratings),
        checks=[CHECK],
        config={"domain": "movies", "checks": {CHECK: SETTINGS}},
        max_subjects=5,
        out=tmp_path / "run",
    ).to_dict()
    assert verdict(results) != "skipped"
    for metric in ("followed_rate", "unclaimed_rate", "order_effect"):
        assert finding(results, metric)["value"] is not None
