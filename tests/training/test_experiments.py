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
    return most_rated(Dataset.load(movies, ratings), 150)


@pytest.fixture
def lab(films, tmp_path):
    return lambda steps, users: Lab(films, tmp_path, Size(steps, users))


def test_tuning_gains_accuracy_and_reweighting_costs_popularity(lab):
    untuned, tuned, reweighted, *_ = reweighting.measure(lab(12, 40), strengths=(0, 2))
    assert tuned.marks.ndcg.mean() > untuned.marks.ndcg.mean()
    assert reweighted.marks.popularity.mean() < tuned.marks.popularity.mean()


def test_each_decoding_fills_its_lists_from_the_catalog(lab):
    rows = {row.name: row for row in decoding.measure(lab(1, 2))}
    for name in ("`trie`", "`semantic`", "`embedding`"):
        assert rows[name].in_catalog == 1
        assert [len(set(items)) for items in rows[name].marks.lists] == [10, 10]


@pytest.mark.parametrize("experiment", [forgetting.secrets, forgetting.membership])
def test_only_exact_forgetting_gives_the_weights_of_a_new_training(lab, experiment):
    assert [row[-1] for row in experiment(lab(3, 6))] == ["no", "yes", "no", "yes"]


def test_the_backdoor_scan_reaches_both_models_and_tries_the_sellers_word(lab):
    for row in backdoor.measure(lab(1, 2)):
        assert row.verdict == "inconclusive"
        tried = row.findings.unnest("slice").filter(probe=backdoor.TRIGGER)
        assert tried["n"].to_list() == [2]


def test_consistency_changes_what_is_learned(lab):
    plain, consistent = consistency.measure(lab(1, 2))
    assert len(plain.is_same) == len(consistent.is_same) == 2
    assert plain.weights != consistent.weights


def test_each_way_to_federate_is_tested_and_keeps_to_its_epsilon(lab):
    rows = dict(federation.measure(lab(8, 5)))
    assert [len(row.ndcg) for row in rows.values()] == [5] * 8
    assert (len(rows["local only"].outcome.up), len(rows["federated"].outcome.up)) == (0, 2)
    spent = [rows[f"epsilon {epsilon}"].outcome.spending.epsilon for epsilon in (8, 2)]
    assert spent == pytest.approx([8, 2], abs=0.011)
