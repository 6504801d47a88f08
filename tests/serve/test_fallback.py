import asyncio
import socket
import threading

import pytest
from support.audits import chat
from support.guards import request
from support.server import completion, error
from support.serving import genres, recommend, remember, served

from recvet import Dataset
from simulation import world

T = world.TITLES


async def hanging(_):
    await asyncio.Event().wait()


def test_a_slow_model_gives_a_list_within_all_rules_even_without_guards(tmp_path):
    said = [("system", "Never recommend Drama."), ("user", "No horror, please.")]
    messages = [{"role": role, "content": words} for role, words in said]
    asked = request(30, history=[0, 5], user={"id": "ann"}, messages=messages)
    with served(hanging, tmp_path, serve={"deadline": 0.02}) as client:
        remember(client, "ann", "No comedies.")
        reply = client.post("/v1/recommend", json=asked)
        talk = client.post("/v1/recommend", json=request(intent="reply"))
        assert 'model_failures_total{cause="deadline"} 2.0' in client.get("/metrics").text
    answer = reply.json()
    assert genres(answer) == {"Romance", "Action"}
    assert len({item["id"] for item in answer["items"]} - {"0", "5"}) == 30
    assert (answer["fallback"], reply.headers["X-Recvet-Fallback"]) == (True, "true")
    assert "deadline" in answer["warnings"][0]
    assert talk.status_code == 504


def test_the_fallback_keeps_the_configs_rules_and_the_sessions(tmp_path):
    rules = {"kind": "constraints", "rules": ["No drama."]}
    with served(hanging, tmp_path, rules, serve={"deadline": 0.02}) as client:
        remember(client, "ann", "At most 1 comedy.")
        recommend(client, request(words="No horror.", session="s", user={"id": "ann"}))
        answer = recommend(client, request(30, words="More.", session="s", user={"id": "ann"}))
    listed = [world.GENRE_OF[int(item["id"])] for item in answer["items"]]
    assert (len(listed), answer["fallback"]) == (30, True)
    assert not {"Drama", "Horror"} & set(listed)
    assert listed.count("Comedy") <= 1


@pytest.mark.parametrize("status", [400, 404, 500])
def test_one_users_failures_stop_nobody_else(server, tmp_path, status):
    def respond(received):
        is_bad = "poison" in received.body["messages"][-1]["content"]
        return error(status, "at db-7.internal") if is_bad else completion(f"1. {T[3]}")

    server.respond = respond
    with served(chat(server, retries=0), tmp_path, "ground") as client:
        # An audit would end after 20.
        answers = [recommend(client, request(1, words="poison")) for _ in range(22)]
        assert recommend(client, request(1))["items"][0]["id"] == "3"
    assert all(answer["fallback"] for answer in answers)
    assert "db-7" not in str(answers)


def test_the_log_names_the_error_that_was_being_retried_at_the_deadline(server, tmp_path, caplog):
    server.respond = lambda _: error(429, "over quota at db-7", {"Retry-After": "60"})
    with served(chat(server), tmp_path, serve={"deadline": 1}) as client:
        assert "db-7" not in str(recommend(client, request()))
    assert "over quota at db-7" in caplog.text


def test_a_request_that_the_prompt_cannot_render_is_no_outage(server, tmp_path):
    (prompt := tmp_path / "own.j2").write_text("{{ messages[-1].content }}")
    with served(chat(server, prompt=str(prompt)), tmp_path, "ground") as client:
        assert "prompt cannot be built" in recommend(client, {"k": 2})["warnings"][0]
        assert client.post("/v1/raw", json={"k": 2}).status_code == 422
        assert client.get("/healthz").json()["model"] == "not asked"


def test_without_a_catalog_an_outage_is_an_error(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with served({"kind": "service", "url": url}, tmp_path, data=Dataset()) as client:
            reply = client.post("/v1/recommend", json=request(user={"id": "ann"}))
            assert client.get("/healthz").json()["model"] == "failing"
            assert client.get("/v1/users/ann/memory").status_code == 409
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "model_error")


def test_a_function_that_overran_is_not_entered_twice(tmp_path):
    entered, go_on = [], threading.Event()

    def stuck(asked):
        entered.append(asked.k)
        go_on.wait()
        return T[:1]

    with served(stuck, tmp_path, serve={"deadline": 0.2}) as client:
        assert all(recommend(client, request(k))["fallback"] for k in (1, 2))
        go_on.set()
        assert any(not recommend(client, request(3))["fallback"] for _ in range(20))
    assert entered[0] == 1
    assert 2 not in entered


def test_a_call_past_its_deadline_is_cancelled_and_frees_its_slot(tmp_path):
    async def slow_for_some(asked):
        return await hanging(asked) if asked.k == 1 else T[:2]

    with served(slow_for_some, tmp_path, serve={"deadline": 0.2}) as client:
        assert recommend(client, request(1))["fallback"]
        assert any(not recommend(client, request(2))["fallback"] for _ in range(20))
