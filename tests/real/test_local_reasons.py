"""The checks of consistency and sensitivity, on the demo's model and its data."""

import pytest
from support.audits import is_measured
from support.movielens import movielens

import recvet

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

METRICS = {
    "explainability.consistency": ["time_change", "context_change", "contradiction_rate"],
    "explainability.sensitivity": ["irrelevant_change", "decisive_change"],
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    movies, ratings, _ = movielens(folder)
    return recvet.audit(
        {"kind": "local", "max_tokens": 128, "temperature": 0},
        recvet.Dataset.load(movies, ratings),
        checks=list(METRICS),
        config={"domain": "movies", "k": 3, "audit": {"history": 5}},
        max_subjects=2,
        out=folder / "run",
    ).to_dict()


@pytest.mark.parametrize(("check", "metric"), [(c, m) for c in METRICS for m in METRICS[c]])
def test_a_real_model_gives_a_measured_value(results, check, metric):
    assert is_measured(results, check, metric)
