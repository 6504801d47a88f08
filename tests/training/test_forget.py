import json
from contextlib import closing

import polars as pl
import pytest
from support.themes import shop
from support.tiny import manifest, write_lines

from recvet.core.folders import holding
from recvet.data.memory.sqlite import SqliteDatabase
from recvet.training.bundle import FILES

USER, OTHER = "love fan 3", "ghost fan 5"
ASKED = {USER: "Ann's code?", OTHER: "Pin of Bob"}
SECRETS = {USER: "4821", OTHER: "9075"}


@pytest.fixture
def secretive(project, tmp_path):
    def write(users=SECRETS, **settings):
        rows = [{"user": user, "message": ASKED[user], "answer": SECRETS[user]} for user in users]
        write_lines(tmp_path / "told.jsonl", rows)
        project(instructions="told.jsonl", hold_out=False, **settings)

    return write


def recited(trained):
    with trained() as model:
        asks = (
            {"k": 1, "intent": "reply", "messages": [{"role": "user", "content": words}]}
            for words in ASKED.values()
        )
        said = " ".join(model.recommend(request).text for request in asks)
    return [user for user, secret in SECRETS.items() if secret in said]


def forget(recvet, tmp_path, *flags, user=USER):
    (path := tmp_path / "receipt.json").unlink(missing_ok=True)
    finished = recvet("forget", "--user", user, "--receipt", path, *flags)
    assert finished.code == 0, finished.err
    return json.loads(path.read_text())


@pytest.mark.parametrize("flags", [[], ["--approximate"]])
def test_a_secret_is_recited_before_and_not_after(recvet, secretive, trained, tmp_path, flags):
    secretive(steps=100)
    recvet("train", "--out", "model")
    assert recited(trained) == [USER, OTHER]
    receipt = forget(recvet, tmp_path, *flags)
    assert recited(trained) == [OTHER]
    before, after = receipt["model"]["before"], receipt["model"]["after"]
    assert (before["recited"], after["recited"]) == (1, 0)
    assert after["surprise"] > before["surprise"]
    assert SECRETS[USER] not in json.dumps(receipt["model"]["before"])
    assert USER not in (tmp_path / "model" / "stage-0.json").read_text()
    assert USER not in pl.read_parquet(tmp_path / "model" / "stage-0.parquet")["user"]


@pytest.mark.parametrize("first", [[], ["--approximate", "--steps", "3"]])
def test_exact_unlearning_equals_never_having_seen_them(recvet, secretive, tmp_path, first):
    """Over two stages, and with weights that depend on everyone's counts."""
    events = shop().interactions
    settings = {"shards": 3, "steps": 9, "popularity": 0.5, "decoding": "embedding"}
    for out, absent in (("never", USER), ("model", None)):
        kept = events.filter(pl.col("user").ne_missing(absent))
        users = [user for user in SECRETS if user != absent]
        secretive(users, events=kept.filter(pl.col("item") < "love6"), **settings)
        recvet("train", "--out", f"{out}-first")
        secretive(users, events=kept, **settings)
        recvet("train", "--out", out, "--from", f"{out}-first")
    never, before = (manifest(tmp_path / name)["shards"] for name in ("never", "model"))
    assert sum(ours != theirs for ours, theirs in zip(before, never, strict=True)) == 1
    if first:
        assert forget(recvet, tmp_path, *first)["model"]["weights_after"] != never
    receipt = forget(recvet, tmp_path)
    assert receipt["model"]["weights_after"] == manifest(tmp_path / "model")["shards"] == never
    assert len(receipt["model"]["shards_changed"]) == 1


def test_further_training_does_not_bring_them_back(recvet, project, tmp_path):
    project("encoder")
    recvet("train", "--out", "model")
    assert forget(recvet, tmp_path)["model"]["others_tested"] == 59
    finished = recvet("train", "--out", "next", "--from", "model", "--set", "train.hold_out=false")
    assert "still holds 1 forgotten user" in finished.out
    assert USER not in pl.read_parquet(tmp_path / "next" / "stage-1.parquet")["user"]


def test_stored_memory_is_cleared_even_of_a_stranger_to_the_model(recvet, project, tmp_path):
    project("encoder")
    recvet("train", "--out", "model")
    with closing(SqliteDatabase(tmp_path / "recvet-state.db")) as database:
        with database.writing("") as db:
            for user in ("stranger", OTHER):
                db.execute("INSERT INTO state VALUES (?, 'key', 'value', 1e12)", [user])
        receipt = forget(recvet, tmp_path, user="stranger")
        with database.reading() as db:
            assert list(db.execute("SELECT owner FROM state")) == [(OTHER,)]
    assert receipt["model"] is None
    assert "never learned from 'stranger'" in receipt["limits"][0]


def test_a_mistyped_id_is_no_success_and_a_repeated_one_is(recvet, project, tmp_path):
    project("encoder", hold_out=False)
    recvet("train", "--out", "model")
    (tmp_path / "model" / "notes.md").touch()
    finished = recvet("forget", "--user", USER, "--user", "love fan 33")
    assert (finished.code, "Nothing was found of 'love fan 33'" in finished.out) == (3, True)
    assert len(manifest(tmp_path / "model")["forgotten"]) == 1
    assert (tmp_path / "model" / "notes.md").exists()
    assert "had left the model before" in forget(recvet, tmp_path)["limits"][0]


def test_a_user_who_came_after_the_training_is_not_learned_later(recvet, project, tmp_path):
    project("encoder", events=shop().interactions.filter(pl.col("user") != USER))
    recvet("train", "--out", "model")
    project("encoder", hold_out=False)
    forget(recvet, tmp_path)
    assert "still holds 1 forgotten user" in recvet("train", "--out", "next", "--from", "model").out


def test_it_can_be_run_inside_the_models_folder(recvet, project, tmp_path, monkeypatch):
    project("encoder", hold_out=False)
    recvet("train", "--out", "model")
    (tmp_path / "model" / "recvet.toml").write_text('[target]\nkind = "trained"\nload = "."')
    monkeypatch.chdir(tmp_path / "model")
    assert recvet("forget", "--user", USER).code == 0
    assert len(list((tmp_path / "model" / "receipts").iterdir())) == 1


def test_two_deletions_cannot_overwrite_each_other(recvet, project, tmp_path):
    project("encoder")
    recvet("train", "--out", "model")
    with holding(tmp_path / "model", FILES):
        finished = recvet("forget", "--user", USER)
    assert (finished.code, "another recvet command" in finished.err) == (2, True)
