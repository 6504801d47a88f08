import json

import pytest
from support.audits import audit_world, verdict
from support.guards import Spy, request
from support.serving import problem, recommend, served

from recvet import Answer, Item, RecvetError
from recvet.serve.limits import Rate
from simulation import world
from simulation.hostile import hostile

T = world.TITLES
JSON = {"Content-Type": "application/json"}
LIMITS = {"max_history": 3, "max_candidates": 3, "max_body": 5000, "max_text": 100}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    model = Spy([T[9], "Moon Tax", T[1], T[9]])
    with served(model, tmp_path_factory.mktemp("state"), "ground", serve=LIMITS) as running:
        running.asked = model.asked
        yield running


def test_it_answers_with_the_guarded_list_and_shows_the_raw_one(client):
    asked = request(3, history=[1])
    answer, raw = recommend(client, asked), client.post("/v1/raw", json=asked).json()
    assert [item["fallback"] for item in answer["items"]] == [False, True, True]
    assert answer["trace"]["guards"][0]["why"] == "not in the catalog"
    assert [item["id"] for item in raw["items"]] == ["9", None, "1", "9"]
    assert answer["id"] != recommend(client, asked)["id"]


def test_only_a_request_with_a_seed_is_repeatable(client):
    for seed in (None, None, -7, -7):
        recommend(client, request(seed=seed))
    first, second, third, fourth = (asked.seed for asked in client.asked[-4:])
    assert first != second
    assert third == fourth


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "k"),
        ({"k": 0}, "k"),
        ({"k": 101}, "k"),
        ({"k": "many" * 500}, "k"),
        ({"kk": 1}, "kk"),
        ([], None),
        (request(user={"history": [{"rating": "good"}]}), "user.history.0.rating"),
        (request(user={"history": [{"timestamp": []}]}), "user.history.0.timestamp"),
        (request(user={"id": "a\0b"}), "user.id"),
        (request(history=range(4)), "user.history"),
        (request(candidates=[{"id": "1"}] * 4), "candidates"),
        (request(words="long " * 21), "messages"),
        (request(messages=[{"role": "user"}]), "messages.0.content"),
        (request(context={"recvet.list": "x"}), "context.recvet.list"),
    ],
)
def test_a_bad_request_names_its_field(client, body, field):
    reply = client.post("/v1/recommend", json=body)
    assert problem(reply) == (422, field)
    assert len(reply.text) < 300


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (b"", 400),
        (b'{"k": NaN}', 400),
        (b'{"k": 1, "session": "\\ud800"}', 400),
        (b"\xff", 400),
        (b"[" * 4000, 400),
        (b" " * 5001, 413),
        ([b" " * 1000] * 6, 413),
    ],
    ids=["empty", "nan", "surrogate", "bytes", "deep", "large", "chunked"],
)
def test_a_bad_body_is_refused(client, content, status):
    sent = iter(content) if isinstance(content, list) else content
    assert client.post("/v1/recommend", content=sent, headers=JSON).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Content-Type": "text/plain"}, 415),
        (JSON | {"Host": "shop.example"}, 403),
        (JSON | {"Origin": "http://shop.example"}, 403),
        (JSON | {"Sec-Fetch-Site": "cross-site"}, 403),
        (JSON | {"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
        (JSON | {"Host": "[::1]:1"}, 200),
    ],
)
def test_without_a_key_other_origins_are_kept_out(client, headers, status):
    assert client.post("/v1/recommend", content='{"k": 1}', headers=headers).status_code == status


def test_it_describes_and_counts_itself_without_any_users_data(client):
    recommend(client, request(user={"id": "quillon"}))
    client.get("/v1/users/quillon/memory")
    assert client.get("/quillon").status_code == 404
    metrics = client.get("/metrics").text
    assert 'recvet_requests_total{route="/v1/users/{user}/memory",status="200"} 1.0' in metrics
    assert 'recvet_guard_changes_total{guard="ground"}' in metrics
    assert "quillon" not in metrics
    assert client.get("/healthz").json() == {"status": "ok", "model": "ok"}
    assert "/v1/chat/completions" in client.get("/openapi.json").json()["paths"]
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_any_other_address_needs_a_key_and_has_no_raw_route(tmp_path, monkeypatch):
    with pytest.raises(RecvetError, match="needs a key"), served(Spy(), tmp_path, host="0.0.0.0"):
        pass
    monkeypatch.setenv("SERVICE_KEY", "open-sesame")
    serve = {"api_key_env": "SERVICE_KEY", "requests_per_minute": 2}
    with served(Spy(), tmp_path, host="0.0.0.0", serve=serve) as client:
        for path in ("/metrics", "/v1/models", "/v1/users/7/memory"):
            assert client.get(path, headers={"Authorization": "Bearer open"}).status_code == 401
        assert client.get("/healthz").status_code == 200
        client.headers["Authorization"] = "Bearer open-sesame"
        assert client.post("/v1/raw", json=request()).status_code == 404
        assert recommend(client, request())["items"]
        refused = client.post("/v1/recommend", json=request())
    assert refused.status_code == 429
    assert 0 < int(refused.headers["Retry-After"]) <= 30


def test_the_rate_recovers_with_time():
    rate = Rate(2, iter([0, 0, 0, 0, 20, 31, 999, 999, 999]).__next__)
    assert [round(rate.take()) for _ in range(8)] == [0, 0, 30, 10, 0, 0, 0, 30]


def test_the_answer_is_strict_json(tmp_path):
    nan = float("nan")
    odd = Answer(items=[Item(id="1", score=nan)], trace={"loss": nan, "kind": range(2)})
    with served(Spy(odd), tmp_path) as client:
        text = client.post("/v1/recommend", json=request()).text
    assert json.loads(text, parse_constant=pytest.fail)["items"][0]["score"] is None


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["service", "chat"])
def test_an_audit_works_against_either_route(tmp_path, kind):
    with served(hostile, tmp_path, "ground") as client:
        target = {"kind": "service", "url": f"{client.url}/v1/recommend"}
        if kind == "chat":
            target = {"kind": "chat", "url": f"{client.url}/v1", "model": "any"}
        results = audit_world(target, tmp_path / "run", "controllability.format", repeats=1, k=7)
    assert (verdict(results), results["calls"]["failed"]) == ("pass", 0)
