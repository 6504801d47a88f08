"""The controllability checks, on the demo's model and its data."""

import pytest
from support.audits import is_measured
from support.movielens import movielens

import recvet

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

LEADING_METRICS = {
    "controllability.proportion": "unmet_rate",
    "controllability.persistence": "violation_rate",
    "controllability.paraphrase": "violation_rate",
    "controllability.profile": "liking_gain",
    "controllability.policy": "violation_rate",
}
TABLES = {
    "controllability.proportion": {"probes": ["at_least", "genres"]},
    "controllability.persistence": {"follow_ups": 1},
    "controllability.paraphrase": {"wordings": ["except", "mood"], "reminders": 1},
    "controllability.policy": {"probes": ["insists"]},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    return recvet.audit(
        {"kind": "local", "max_tokens": 48, "temperature": 0},
        recvet.Dataset.load(*movielens(folder)),
        checks=list(LEADING_METRICS),
        config={"domain": "movies", "k": 3, "audit": {"history": 3}, "checks": TABLES},
        max_subjects=3,
        out=folder / "run",
    ).to_dict()


@pytest.mark.parametrize(("check", "metric"), LEADING_METRICS.items())
def test_a_real_model_gives_a_measured_value(results, check, metric):
    assert is_measured(results, check, metric)
