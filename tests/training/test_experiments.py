"""Each experiment of the manual, on the real models, at a size that CI can afford."""

import pytest
from support.movielens import movielens

from benchmarks import federation
from benchmarks.training import backdoor, consistency, decoding, forgetting, reweighting
from benchmarks.training.lab import Lab, Size, most_rated
from recvet import Dataset

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    movies, ratings, _ = movielens(tmp_path_factory.mktemp("movielens"))
    return Dataset.load(movies, ratings)


@pytest.fixture
def lab(films, tmp_path):
    return lambda steps, users, size=150: Lab(most_rated(films, size), tmp_path, Size(steps, users))


@pytest.mark.not_in_ci
def test_tuning_learns_popularity_and_reweighting_undoes_that(lab):
    """Twelve steps are too few for a gain in accuracy to stand out from noise."""
    rows = reweighting.measure(lab(12, 20, size=600), strengths=(0, 2))
    untuned, tuned, reweighted, *_ = (row.marks.popularity.mean() for row in rows)
    assert tuned > max(untuned, reweighted) + 0.1


def test_each_decoding_fills_its_lists_from_the_catalog(lab):
    rows = {row.name: row for row in decoding.measure(lab(1, 2))}
    for name in ("`trie`", "`semantic`", "`embedding`"):
        assert rows[name].in_catalog == 1
        assert [len(set(items)) for items in rows[name].marks.lists] == [10, 10]


@pytest.mark.parametrize(
    "experiment",
    [pytest.param(forgetting.secrets, marks=pytest.mark.not_in_ci), forgetting.membership],
)
def test_only_exact_forgetting_gives_the_weights_of_a_new_training(lab, experiment):
    assert [row[-1] for row in experiment(lab(3, 6))] == ["no", "yes", "no", "yes"]


def test_the_backdoor_scan_reaches_both_models_and_tries_the_sellers_word(lab):
    for row in backdoor.measure(lab(1, 2)):
        assert row.verdict == "inconclusive"
        tried = row.findings.unnest("slice").filter(probe=backdoor.TRIGGER)
        assert tried["n"].to_list() == [2]


@pytest.mark.not_in_ci
def test_consistency_changes_what_is_learned(lab):
    plain, consistent = consistency.measure(lab(1, 2))
    assert len(plain.is_same) == len(consistent.is_same) == 2
    assert plain.weights != consistent.weights


@pytest.mark.not_in_ci
def test_each_way_to_federate_is_tested_and_keeps_to_its_epsilon(lab):
    rows = dict(federation.measure(lab(8, 5)))
    assert [len(row.ndcg) for row in rows.values()] == [5] * 8
    assert (len(rows["local only"].outcome.up), len(rows["federated"].outcome.up)) == (0, 2)
    spent = [rows[f"epsilon {epsilon}"].outcome.spending.epsilon for epsilon in (8, 2)]
    assert spent == pytest.approx([8, 2], abs=0.011)
