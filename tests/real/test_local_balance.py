"""The checks of balance and quality, on the demo's model and its data. It is also the judge."""

import pytest
from support.movielens import movielens

import recvet

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

MODEL = {"kind": "local", "max_tokens": 112, "temperature": 0}
MEASURED = {
    "explainability.balance": ["hidden_mismatch_rate", "flattery_rate", "conflict_rate"],
    "explainability.quality": ["fmr", "usr", "upa", "judge_unreadable_rate"],
}
TABLES = {
    "explainability.balance": {"max_subjects": 3},
    "explainability.quality": {"max_subjects": 2, "judge": "small"},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    movies, ratings, _ = movielens(folder)
    config = {"domain": "movies", "k": 2, "audit": {"history": 3}, "checks": TABLES}
    return recvet.audit(
        MODEL,
        recvet.Dataset.load(movies, ratings),
        checks=list(MEASURED),
        config=config | {"targets": {"small": MODEL | {"max_tokens": 32}}},
        out=folder / "run",
    ).to_dict()


@pytest.mark.parametrize(("check", "metrics"), MEASURED.items())
def test_a_real_model_gives_measured_values(results, check, metrics):
    values = {f["metric"]: f["value"] for f in results["findings"] if f["check"] == check}
    assert [metric for metric in metrics if values.get(metric) is None] == []
