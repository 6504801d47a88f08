"""A server that misbehaves. The audit ends as a clean one does, or says what is missing."""

import gzip
import json
import socket
import threading

import pytest
from support.audits import ask, chat, outcomes, read_results
from support.faults import SUBJECTS, by_seed
from support.server import HANG_UP, Response, completion, error

from recvet.core.limits import DEEPEST, LARGEST_REPLY, LONGEST_FIELD

AUDIT = ("audit", "--out", "run")
TEMPORARY = {
    **{str(status): error(status) for status in (408, 409, 500, 502, 503)},
    "429": error(429, code="rate_limit_exceeded"),
    "429 with a pause": error(429, code="slow_down", headers={"retry-after-ms": "1"}),
    "429 with no date": error(429, headers={"Retry-After": f"1 Jan {'9' * 30} 00:00 GMT"}),
    "400 to be retried": error(400, headers={"x-should-retry": "true"}),
    "402 with a pause": error(402, headers={"Retry-After": "0"}),
    "a gateway's page": Response(502, b"<html>Bad gateway</html>"),
    "an error under 200": {"error": {"code": 502, "message": "provider trouble"}},
    "half an answer": {"choices": [{"finish_reason": "error", "message": {"content": "1. Har"}}]},
    "half the JSON": Response(200, b'{"choices": [{"mess'),
    "no body": Response(200, b""),
    "no text": Response(200, b"\xff\xfe\x00", {"Content-Type": "text/plain; charset=idna"}),
    "broken gzip": Response(200, b"not gzip", {"Content-Encoding": "gzip"}),
    "a connection dropped at once": HANG_UP,
    "a connection dropped halfway": Response(
        200, completion(), {"Content-Length": 9999, "Connection": "close"}
    ),
}
OVER_A_LIMIT = {
    "larger than the limit of 8 MB": Response(
        200, gzip.compress(b" " * (LARGEST_REPLY + 1), 1), {"Content-Encoding": "gzip"}
    ),
    "longer than the limit of 1,000,000 characters": completion("x" * (LONGEST_FIELD + 1)),
    "deeper than the limit of 100 levels": Response(200, b"[" * 100_000),
}


def disturb(server, fault, *, after=SUBJECTS // 3, questions=SUBJECTS):
    """So many questions after the first few meet the fault, however often they are asked."""
    places = {}

    def respond(call):
        with server.lock:
            place = places.setdefault(call.body["seed"], len(places))
        return fault(call) if after <= place < after + questions else by_seed(call)

    server.respond = respond


@pytest.fixture
def hang():
    released = threading.Event()
    yield lambda call: released.wait() and HANG_UP
    released.set()


@pytest.mark.parametrize("fault", TEMPORARY)
def test_a_temporary_fault_is_retried(server, tmp_path, fault):
    server.script(TEMPORARY[fault])
    results = ask(chat(server), tmp_path)
    assert outcomes(results) == {"answered": 1}
    assert results["calls"] == {"sent": 2, "reused": 0, "failed": 0}


def test_temporary_faults_change_no_finding(project, server, recvet, clean_findings):
    faults, asked = list(TEMPORARY.values()), set()

    def once(call):
        with server.lock:
            is_new = call.body["seed"] not in asked
            asked.add(call.body["seed"])
            return faults.pop() if is_new and faults else by_seed(call)

    server.respond = once
    assert recvet(*AUDIT).code == 0
    assert read_results(project / "run")["findings"] == clean_findings
    assert len(server.received) == SUBJECTS + len(TEMPORARY)


@pytest.mark.parametrize(
    "fault", ["429", "503", "half the JSON", "a connection dropped halfway", "a hang"]
)
def test_an_outage_leaves_the_run_incomplete(project, server, recvet, recover, hang, fault):
    disturb(server, hang if fault == "a hang" else lambda _: TEMPORARY[fault])
    hurry = ("--set", "target.timeout=0.5", "--set", "target.concurrency=20")
    finished = recvet(*AUDIT, "--set", "target.retries=0", *hurry)
    results = read_results(project / "run")
    assert (finished.code, results["complete"]) == (3, False)
    assert "pass" not in {check["verdict"] for check in results["checks"].values()}
    assert "went unanswered" in " ".join(results["notices"])
    assert recover()["reused"] == SUBJECTS - results["calls"]["failed"] > 0


@pytest.mark.parametrize("limit", OVER_A_LIMIT)
def test_a_reply_over_a_limit_is_refused_and_named(project, server, recvet, recover, limit):
    disturb(server, lambda _: OVER_A_LIMIT[limit], questions=1)
    finished = recvet(*AUDIT)
    results = read_results(project / "run")
    assert (finished.code, results["calls"]) == (0, {"sent": SUBJECTS, "reused": 0, "failed": 1})
    assert limit in " ".join(finished.out.split())
    assert {found["n"] for found in results["findings"] if found["n"]} == {SUBJECTS - 1}
    assert recover()["sent"] == 1


@pytest.mark.parametrize(
    ("reply", "cure"),
    [
        (error(401), "api_key_env"),
        (error(402), "Add credit"),
        (error(404, "no such model"), "model's name"),
        (Response(404, {"object": "error", "message": "top-level fields"}), "top-level fields"),
        (error(429, type="insufficient_quota"), "quota"),
        (error(429, code="project_spend_limit_exceeded"), "quota"),
        (error(429, headers={"Retry-After": "121"}), "pause of 121 s"),
        (Response(307, b"", {"Location": "/elsewhere"}), "final url"),
    ],
)
def test_a_lasting_fault_stops_the_run_and_leaves_it_resumable(server, tmp_path, reply, cure):
    server.script(completion(), reply)
    stopped = ask(chat(server), tmp_path, calls=5)
    assert cure in stopped["stopped"]
    assert len(server.received) == 2
    assert ask(chat(server), tmp_path, calls=5)["calls"] == {"sent": 4, "reused": 1, "failed": 0}


def test_a_server_that_is_down_ends_the_run_quickly(tmp_path):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        table = {"kind": "chat", "url": url, "model": "m", "concurrency": 1}
        results = ask(table, tmp_path, calls=200)
    assert "cannot be reached" in results["stopped"]
    assert results["calls"]["sent"] == 4


@pytest.mark.parametrize(
    "reply",
    [
        {"text": "1. Har\ud83dbor"},
        {"items": [{"id": 1, "score": float("nan")}, {"id": 2, "score": float("inf")}]},
        {"text": "1. Harbor", "trace": {"loss": float("nan")}},
        {
            "text": "1. Harbor",
            "trace": {"a": json.loads("[" * (DEEPEST - 2) + "]" * (DEEPEST - 2))},
        },
    ],
    ids=["half a character", "no numbers", "no numbers in a trace", "as deep as allowed"],
)
def test_an_odd_reply_comes_back_from_the_store(server, tmp_path, reply):
    server.respond = lambda _: reply
    first, again = (ask({"kind": "service", "url": server.url}, tmp_path) for _ in range(2))
    assert outcomes(first) == {"answered": 1}
    assert (again["findings"], again["calls"]["sent"]) == (first["findings"], 0)
