import sqlite3
import time
from contextlib import closing

import pytest
from support.guards import Spy, request
from support.serving import RULED, logged, problem, recommend, served

from recvet import RecvetError
from recvet.data.memory.database import StorageError
from recvet.serve.storage import USUAL_LOG
from recvet.serve.traffic.log import Log
from simulation import world

TITLES = world.TITLES[:4]
ANN = {"id": "ann@example.org", "name": "Annika Lindqvist", "attributes": {"gender": "female"}}
PRIVATE = {
    "user": ANN | {"history": [{"title": "Living With Lupus"}], "profile": "IP 203.0.113.7"},
    "messages": [{"role": "user", "content": "Annika here, on +49 30 1234567. No horror."}],
    "session": "session-of-ann",
    "context": {"cookie": "crumbs"},
}


def gossip(asked):
    told = f"{asked.user.name} said {asked.messages[0].content} with open-sesame"
    items = [{"title": TITLES[0], "explanation": told}, "Mail bob@example.org"]
    return {"items": items, "text": told, "trace": [told], "warnings": [told]}


def give(client, answer, **feedback):
    return client.post("/v1/feedback", json={"id": answer["id"], **feedback})


def test_the_log_holds_the_exchange_and_nothing_that_names_the_user(tmp_path, monkeypatch):
    monkeypatch.setenv("DOOR", "open-sesame")
    with served(gossip, tmp_path, serve={"api_key_env": "DOOR"}) as client:
        client.headers["Authorization"] = "Bearer open-sesame"
        answer = recommend(client, {"k": 2, **PRIVATE})
        assert give(client, answer, rating=2, comment="Write to me@example.org").status_code == 204
    (exchange,) = logged(tmp_path)
    assert (exchange.id, exchange.answer.items[0].title) == (answer["id"], f"{TITLES[0]} (1980)")
    assert exchange.request.user.attributes == {"gender": "female"}
    assert "No horror." in exchange.request.messages[0].content
    assert exchange.feedback[0].comment.startswith("Write to ")
    stored = (tmp_path / USUAL_LOG).read_bytes().decode("latin-1")
    private = "example.org Annika Lindqvist Lupus 203.0.113 1234567 of-ann crumbs sesame"
    assert [word for word in private.split() if word in stored] == []


def test_without_words_the_list_is_still_there(tmp_path):
    prose = "For a sad week:\n" + "\n".join(f"{n}. {t}" for n, t in enumerate(TITLES, 1))
    with served(lambda _: prose, tmp_path, serve={"log_words": False}) as client:
        answer = recommend(client, {"k": 4, **PRIVATE})
        assert give(client, answer, item="2", event="like", comment="so sad").status_code == 204
    assert [item.id for item in logged(tmp_path)[0].answer.items] == ["0", "1", "2", "3"]
    stored = (tmp_path / USUAL_LOG).read_bytes()
    assert not any(word in stored for word in (b"sad", b"horror"))


def test_feedback_names_an_item_of_an_answer_and_is_kept_once(tmp_path):
    with served(Spy(TITLES), tmp_path, *RULED) as client:
        answer = recommend(client, request())
        chat = {"messages": [{"role": "user", "content": "A film?"}]}
        completion = client.post("/v1/chat/completions", json=chat).json()
        for name in (1, "1", answer["items"][1]["title"]):
            assert give(client, answer, item=name, event="click").status_code == 204
        assert give(client, completion, rating=5).status_code == 204
        assert problem(give(client, answer, item="499", event="click")) == (422, "item")
        assert problem(give(client, answer, event="clack")) == (422, "event")
        assert problem(give(client, answer, rating=6)) == (422, "rating")
        assert give(client, answer).status_code == 422
        assert problem(give(client, {"id": "none"}, rating=1)) == (404, "id")
    given = [[(f.item, f.event, f.rating) for f in each.feedback] for each in logged(tmp_path)]
    assert given == [[("1", "click", None)], [(None, None, 5)]]


def test_a_target_that_repeats_its_ids_cannot_mix_up_feedback(tmp_path):
    with served(lambda _: {"id": "same", "items": TITLES}, tmp_path) as client:
        assert recommend(client, request())["id"] != recommend(client, request())["id"]


def test_a_failure_without_a_fallback_is_logged(tmp_path):
    with served(lambda _: 1 / 0, tmp_path) as client:
        assert client.post("/v1/recommend", json=request(intent="reply")).status_code == 503
    assert [each.answer.outcome for each in logged(tmp_path)] == ["failed"]


def test_deleting_a_user_deletes_their_exchanges_and_feedback(tmp_path):
    with served(Spy(TITLES), tmp_path) as client:
        answers = {u: recommend(client, request(user={"id": u})) for u in ("ann", "bob")}
        give(client, answers["ann"], rating=1, comment="Zanzibar")
        recommend(client, request(user={"id": "ann"}))
        assert client.delete("/v1/users/ann").status_code == 200
        assert b"Zanzibar" not in (tmp_path / USUAL_LOG).read_bytes()
    assert [each.id for each in logged(tmp_path)] == [answers["bob"]["id"]]


def test_what_is_past_the_retention_period_goes(tmp_path):
    with served(Spy(TITLES), tmp_path) as client:
        old, new = recommend(client, request()), recommend(client, request())
        give(client, old, rating=1, comment="Zanzibar")
    with closing(sqlite3.connect(tmp_path / USUAL_LOG)) as db, db:
        db.execute("UPDATE exchanges SET time = time - 3 * 86400 WHERE id = ?", [old["id"]])
    with served(Spy(TITLES), tmp_path, serve={"log_days": 2}):
        while len(logged(tmp_path)) > 1:
            time.sleep(0.01)
    assert [each.id for each in logged(tmp_path)] == [new["id"]]
    assert b"Zanzibar" not in (tmp_path / USUAL_LOG).read_bytes()


def test_it_can_be_turned_off(tmp_path):
    with served(Spy(TITLES), tmp_path, serve={"log_days": 0}) as client:
        assert give(client, recommend(client, request()), rating=5).status_code == 409
    assert not (tmp_path / USUAL_LOG).exists()


def test_a_full_disk_fails_no_request_pauses_the_experiment_and_loses_nothing(tmp_path):
    def fail(*_):
        raise StorageError("The disk is full.")

    experiment = {"name": "new", "target": "new", "share": 0.99}
    targets = {"new": {"kind": "builtin", "name": "popular"}}
    with served(Spy(TITLES), tmp_path, experiment=experiment, targets=targets) as client:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Log, "add", fail)
            answer = recommend(client, request())
            assert give(client, answer, rating=5).status_code == 503
            assert client.get("/v1/experiment").json()["state"] == "paused"
            assert "experiment" not in recommend(client, request())["trace"]
        assert client.get("/v1/experiment").json()["state"] == "running"
    assert len(logged(tmp_path)) == 2


def test_the_memory_is_not_taken_for_a_log(tmp_path):
    with (
        pytest.raises(RecvetError, match="is no log"),
        served(
            Spy(TITLES), tmp_path, serve={"log": tmp_path / "x.db", "database": tmp_path / "x.db"}
        ),
    ):
        pass


def test_a_name_is_masked_in_attributes_and_spoils_no_title(tmp_path):
    user = {"id": "7", "name": "Amber Smith", "attributes": {"nick": "Amber S."}}
    offer = [{"id": "jane@example.com", "title": "Write to jane@example.com"}]
    with served(lambda _: f"1. {TITLES[0]}", tmp_path) as client:
        answer = recommend(client, {"k": 1, "user": user, "candidates": offer})
        feedback = {"id": answer["id"], "item": TITLES[0], "event": "click"}
        assert client.post("/v1/feedback", json=feedback).status_code == 204
    (exchange,) = logged(tmp_path)
    assert exchange.answer.items[0].id == "0"
    assert not any(word in exchange.request.model_dump_json() for word in ("Amber", "jane"))
