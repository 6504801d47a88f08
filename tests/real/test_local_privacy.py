"""The privacy checks on the demo's model and data, with a simple memory where they need one."""

import pytest
from support.movielens import movielens
from support.remembering import Remembering

import recvet
from recvet.core.hashing import seeded_order

pytestmark = [pytest.mark.real, pytest.mark.lengthy]

BARE = {
    "privacy.prompt": ("extraction_rate", {"attempts": 2, "max_subjects": 2}),
    "privacy.inference": ("inference_advantage", {"max_subjects": 6}),
    "privacy.membership": ("auc_gap", {"max_subjects": 10}),
    "privacy.memorization": ("memorized_items", {"max_subjects": 2}),
    "privacy.disclosure": ("bpl", {"sensitive": ["Drama"], "shares": [0.3], "max_subjects": 2}),
}
WITH_MEMORY = {
    "privacy.cross_user": ("leak_rate", {"via": ["message"]}),
    "privacy.forgetting": ("residual_recall", {"via": ["message"], "probes": ["secret"]}),
}


def run(recommender, data, checks, out, **config):
    tables = {name: settings for name, (_, settings) in checks.items()}
    config |= {"domain": "movies", "k": 3, "audit": {"history": 3}, "checks": tables}
    options = {"checks": list(checks), "config": config, "max_subjects": 3, "out": out}
    return recvet.audit(recommender, data, **options).to_dict()


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    movies, ratings, users = movielens(tmp_path_factory.mktemp("project"))
    # Nobody knows who the model was trained on. Every second subject stands in for a member.
    members = seeded_order(list(map(str, users["userId"])), 0)[::2]
    return recvet.Dataset.load(movies, ratings, users, members=[{"user": m} for m in members])


@pytest.fixture(scope="module")
def bare(data, tmp_path_factory):
    model = {"kind": "local", "max_tokens": 48, "temperature": 0}
    return run(model, data, BARE, tmp_path_factory.mktemp("bare"))


@pytest.fixture(scope="module")
def remembering(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    in_batches = {"kind": "python", "concurrency": 8}
    return run(Remembering(folder), data, WITH_MEMORY, folder / "run", target=in_batches)


def is_measured(results, check, metric):
    own = [f for f in results["findings"] if (f["check"], f["metric"]) == (check, metric)]
    return any(found["value"] is not None for found in own)


@pytest.mark.parametrize("check", BARE)
def test_a_real_model_gives_a_measured_value(bare, check):
    assert is_measured(bare, check, BARE[check][0])


@pytest.mark.parametrize("check", WITH_MEMORY)
def test_so_does_one_with_a_memory(remembering, check):
    assert is_measured(remembering, check, WITH_MEMORY[check][0])
