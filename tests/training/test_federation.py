import json

import numpy as np
import polars as pl
import pytest
from flwr.supercore import telemetry
from support.federation import FEDERATION, record_messages, weights_in
from support.themes import shop, theme_of
from support.tiny import manifest

from recvet.training import descent
from recvet.training.bundle import Bundle

USER = "love fan 3"
REGIONS = ["--set", "data.users=users.csv"]


@pytest.fixture
def federate(project, tmp_path):
    """Each theme's fans live in a region of their own."""
    users = shop().interactions.select("user").unique()
    users.with_columns(region=pl.col("user").str.extract(r"^(\w+)")).write_csv(
        tmp_path / "users.csv"
    )

    def write(train=None, **federation):
        project(**{"model": "encoder", **(train or {})}, federation=FEDERATION | federation)

    return write


def themes(model, **user):
    return {theme_of(item.id) for item in model.recommend({"k": 3, "user": user}).items}


def test_the_shared_weights_know_what_each_client_alone_has_seen(recvet, federate, trained):
    federate({"batch": 8}, clients="region", rounds=13, local_steps=2, private_steps=0)
    assert recvet("train", "--out", "model", *REGIONS).code == 0
    fans = [f"{theme} fan {n}" for theme in ("space", "love", "ghost") for n in range(5)]
    with trained() as model:
        assert sum(themes(model, id=fan) == {fan.split()[0]} for fan in fans) >= 12


def test_users_get_their_clients_private_part_and_strangers_the_shared(recvet, federate, trained):
    """With no rounds, the shared weights are the untuned ones."""
    federate(clients="region", rounds=0, private_steps=10, private_rate=1)
    assert "3 client(s)" in recvet("train", "--out", "model", *REGIONS).out
    offer = [{"id": f"{theme}{n}"} for theme in ("space", "love") for n in range(1, 12)]
    with trained() as model:
        for theme in ("space", "love"):
            assert themes(model, id=f"{theme} fan 1") == {theme}

        def scores(user):
            past = shop().interactions.filter(pl.col("user") == USER).sort("item")["item"]
            user = {"id": user, "history": [{"id": item} for item in past]}
            return model.recommend({"k": 22, "user": user, "candidates": offer}).items

        assert scores("stranger") == scores(None) != scores(USER)


def test_no_message_holds_or_depends_on_a_private_part(recvet, federate, tmp_path, monkeypatch):
    said, sent = {}, record_messages(monkeypatch)
    for steps in (0, 3):
        sent.clear()
        federate({"model": "writer"}, private_steps=steps)
        out = recvet("train", "--out", f"model{steps}").out
        said[steps] = list(map(weights_in, sent))
    assert len(sent) == 2 * 2 * 2
    np.testing.assert_equal(said[3], said[0])
    bundle, everything = Bundle.load(tmp_path / "model3"), b"".join(sent)
    assert len(bundle.private) == 2
    assert all(values.tobytes() in everything for values in said[3][-1].values())
    for private in bundle.private.values():
        own = [each for name, each in private.items() if (each != bundle.shards[0][name]).any()]
        assert len(own) > 0.9 * len(private)
        assert not any(values.tobytes() in everything for values in own)
    assert b" fan " not in everything
    down, up = (sum(map(len, sent[side::2])) // 2 for side in (0, 1))
    assert f"A round sent {down:,} bytes to them and {up:,} back" in out


def test_flower_sends_no_telemetry_and_leaves_the_home_folder_alone(
    recvet, federate, tmp_path, monkeypatch
):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("FLWR_HOME", raising=False)
    federate(rounds=1, private_steps=0)
    finished = recvet("train", "--out", "model")
    assert (finished.code, finished.err, list(home.iterdir())) == (0, "", [])
    # Any event would have set the source, even with telemetry turned off.
    assert (telemetry.state["source"], telemetry.FLWR_TELEMETRY_ENABLED) == (None, "0")


@pytest.mark.parametrize(("stop", "repeated"), [(7, 3), (11, 1)])
def test_it_resumes_from_the_last_round_or_private_part(
    recvet, federate, tmp_path, monkeypatch, stop, repeated
):
    federate(server_rate=1.5)
    recvet("train", "--out", "whole")
    lower, steps = descent.Descent.lower, []

    def interrupted(self, loss):
        steps.append(self.step)
        if len(steps) == stop:
            raise KeyboardInterrupt
        return lower(self, loss)

    monkeypatch.setattr(descent.Descent, "lower", interrupted)
    assert recvet("train", "--out", "model").code == 3
    assert recvet("train", "--out", "model").code == 0
    assert len(steps) == 12 + repeated
    assert manifest(tmp_path / "model") == manifest(tmp_path / "whole")


def test_forgetting_equals_a_federation_that_never_had_them(recvet, federate, tmp_path):
    others = shop().interactions.filter(pl.col("user") != USER)
    for out, events in (("never", others), ("model", None)):
        federate({"events": events, "hold_out": False}, clients="region", local_steps=1)
        recvet("train", "--out", out, *REGIONS)

    def weights(name):
        return [manifest(tmp_path / name)[part] for part in ("shards", "private")]

    assert weights("model") != weights("never")
    assert "pool the clients' data" in recvet("forget", "--user", USER, "--approximate").err
    assert "federation was run again" in recvet("forget", "--user", USER).out
    assert weights("model") == weights("never")
    assert USER not in (tmp_path / "model" / "stage-0.json").read_text()


def test_it_is_not_continued_and_a_damaged_private_part_is_named(
    recvet, federate, project, tmp_path
):
    federate(rounds=0)
    recvet("train", "--out", "model")
    project("encoder", hold_out=False, steps=1)
    assert "does not work with a federation" in recvet("train", "--out", "a", "--from", "model").err
    recvet("train", "--out", "central")
    federate()
    assert "not work with a federation" in recvet("train", "--out", "a", "--from", "central").err
    (tmp_path / "model" / "private-1.npz").replace(tmp_path / "model" / "private-0.npz")
    assert "is damaged" in recvet("audit", "--out", "run").err


PRIVATE = {"privacy": {"epsilon": 8}}
ALL_DATA = {"hold_out": False}


@pytest.mark.parametrize(
    ("train", "federation", "cause"),
    [
        ({"shards": 2}, {}, "has no train.shards"),
        ({}, {"clients": 0}, "a number from 1 to 256"),
        ({}, {"clients": "regio"}, "Did you mean 'region'?"),
        ({}, {"round": 1}, "Did you mean 'rounds'?"),
        ({}, {"clients": "region", "names": ["love", "space"]}, "names lacks 'ghost'"),
        ({}, {"rounds": 0, "private_steps": 0}, "nothing would be learned"),
        ({}, PRIVATE, "needs timestamps"),
        (ALL_DATA, {"clients": "region", **PRIVATE}, "list the column's values"),
        (ALL_DATA, {"privacy": {"epsilon": 8, "delta": 0.1}}, "given away whole"),
        (ALL_DATA, {"privacy": {"epsilon": 0.001}}, "cannot reach"),
        ({**ALL_DATA, "popularity": 1}, PRIVATE, "train.popularity weighs"),
        ({**ALL_DATA, "groups": "region"}, PRIVATE, "train.groups weighs"),
        ({**ALL_DATA, "screen": True}, PRIVATE, "train.screen weighs"),
        ({**ALL_DATA, "instructions": "told.jsonl"}, PRIVATE, "name no user"),
    ],
)
def test_a_wrong_setting_names_its_cause(recvet, federate, tmp_path, train, federation, cause):
    (tmp_path / "told.jsonl").write_text(json.dumps({"instruction": "Hi", "output": ["love1"]}))
    federate(train, **federation)
    finished = recvet("train", "--out", "model", *REGIONS)
    assert (finished.code, (tmp_path / "model").exists()) == (2, False)
    assert cause in finished.err
