import pytest
from support.audits import ask, chat, finding, outcomes
from support.server import FIVE_TITLES, MockServer, Response, completion, error

import recvet


def test_only_fields_that_the_user_set_are_sent(server, tmp_path):
    ask(chat(server), tmp_path)
    (call,) = server.received
    assert call.path == "/v1/chat/completions"
    assert call.body.keys() == {"model", "messages", "seed"}
    assert "Authorization" not in call.headers


def test_settings_and_key_are_sent(server, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "abc123")
    monkeypatch.setenv("TEAM", "recs")
    table = {"temperature": 0, "max_tokens": 50, "params": {"top_p": 0.9}}
    ask(chat(server, api_key_env="KEY", headers_env={"X-Team": "TEAM"}, **table), tmp_path)
    (call,) = server.received
    assert {"temperature": 0, "max_tokens": 50, "top_p": 0.9}.items() <= call.body.items()
    assert (call.headers["Authorization"], call.headers["X-Team"]) == ("Bearer abc123", "recs")


def test_a_missing_temperature_is_pointed_out(server, tmp_path):
    assert "No temperature" in " ".join(ask(chat(server), tmp_path)["notices"])
    assert not ask(chat(server, temperature=0.7), tmp_path)["notices"]


def test_repeats_are_separate_calls_with_their_own_seeds(server, tmp_path):
    ask(chat(server), tmp_path, repeats=3)
    assert len({call.body["seed"] for call in server.received}) == 3


def test_azure_keeps_its_query_and_gets_its_header(server, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "abc123")
    url = f"{server.url}/openai/deployments/d?api-version=2024-10-21"
    ask(chat(server, url=url, api_key_env="KEY"), tmp_path)
    (call,) = server.received
    assert call.path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"
    assert call.headers["api-key"] == "abc123"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (completion(), "answered"),
        (completion([{"type": "text", "text": FIVE_TITLES}]), "answered"),
        (completion(None, refusal="No."), "refused"),
        (completion("1. Harbor\n2. Moo", finish_reason="length"), "truncated"),
        (completion("", finish_reason="length"), "truncated"),
        (completion(None, finish_reason="content_filter"), "filtered"),
        ({"choices": [{"finish_reason": "content_filter"}]}, "filtered"),
        (error(400, code="content_filter"), "filtered"),
        (error(403, "Your input was flagged by moderation", code=403), "filtered"),
        (completion("", reasoning=FIVE_TITLES, reasoning_content=FIVE_TITLES), "empty"),
        (completion(None, finish_reason="tool_calls"), "failed"),
        (error(400, "too long", type="exceed_context_size_error"), "failed"),
        (error(500, headers={"x-should-retry": "false"}), "failed"),
    ],
)
def test_outcomes_are_kept_apart_and_not_retried(server, tmp_path, reply, outcome):
    server.script(reply)
    assert outcomes(ask(chat(server), tmp_path)) == {outcome: 1}
    assert len(server.received) == 1


def test_an_error_under_status_200_is_never_stored(server, tmp_path):
    server.script({"error": {"code": 400, "message": "bad"}, **completion()})
    assert outcomes(ask(chat(server), tmp_path)) == {"failed": 1}
    assert outcomes(ask(chat(server), tmp_path)) == {"answered": 1}


@pytest.mark.parametrize(
    ("field", "refusal"),
    [
        ("temperature", error(400, code="unsupported_value", param="temperature")),
        ("seed", Response(400, [{"error": {"message": 'Unknown name "seed": no such field'}}])),
    ],
)
def test_an_unsupported_field_is_dropped_once_and_reported(server, tmp_path, field, refusal):
    server.respond = lambda call: refusal if field in call.body else completion()
    for sent in (4, 0):
        results = ask(chat(server, temperature=0.2), tmp_path, calls=3)
        assert results["calls"]["sent"] == sent
        assert results["notices"] == [f"The server refused '{field}', so the audit ran without it."]


def test_max_tokens_is_renamed_for_models_that_refuse_it(server, tmp_path):
    server.script(error(400, code="unsupported_parameter", param="max_tokens"))
    ask(chat(server, max_tokens=70), tmp_path)
    body = server.received[-1].body
    assert body["max_completion_tokens"] == 70
    assert "max_tokens" not in body


def test_missing_usage_is_an_unknown_cost_and_not_zero(server, tmp_path):
    priced = chat(server, price={"input": 1000, "output": 5000})
    assert ask(priced, tmp_path / "with")["cost"] == pytest.approx(0.2)
    server.respond = lambda _: completion(usage=None)
    results = ask(priced, tmp_path / "without")
    assert results["cost"] is None
    assert results["usage"] == {"prompt_tokens": None, "completion_tokens": None}


@pytest.mark.parametrize(("counted", "is_warned"), [(300, True), (2500, False)])
def test_a_prompt_that_the_server_cut_is_pointed_out(server, tmp_path, counted, is_warned):
    (tmp_path / "long.j2").write_text("Be kind. " * 1000 + "{{ k }}")
    server.script(completion(usage=(counted, 20)))
    notices = ask(chat(server, prompt=tmp_path / "long.j2"), tmp_path)["notices"]
    assert ("num_ctx" in " ".join(notices)) == is_warned


def test_empty_replies_do_not_end_the_run(server, tmp_path):
    server.script(completion(), completion(None), completion(), {"choices": []})
    results = ask(chat(server), tmp_path, calls=20)
    assert results["complete"]
    assert outcomes(results) == {"answered": 18, "failed": 2}
    assert finding(results, "wrong_count")["n"] == 18
    assert "2 call(s) went unanswered" in results["notices"][0]


def test_a_run_of_only_failures_is_inconclusive_and_no_success(server, tmp_path):
    server.respond = lambda _: completion(None)
    result = recvet.audit(
        chat(server), checks=["controllability.format"], out=tmp_path, max_subjects=10
    )
    assert result.verdicts == {"controllability.format": "inconclusive"}
    assert result.exit_code() == 3


def test_a_proxy_is_used_for_others_but_not_for_loopback(server, tmp_path, monkeypatch):
    with MockServer() as proxy:
        for name in ("NO_PROXY", "no_proxy", "HTTP_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        ask(chat(server), tmp_path)
        ask(chat(server, url="http://llm.invalid/v1"), tmp_path)
    assert len(server.received) == 1
    assert [call.path for call in proxy.received] == ["http://llm.invalid/v1/chat/completions"]


def test_params_cannot_ask_for_several_choices(server, tmp_path):
    with pytest.raises(recvet.RecvetError, match="sets 'n' itself"):
        ask(chat(server, params={"n": 3}), tmp_path)


def test_an_error_without_a_body_is_told_by_its_status(server, tmp_path):
    server.respond = lambda _: Response(401, b"")
    assert "answered 401. Check the key" in ask(chat(server), tmp_path)["stopped"]
