"""Past each limit of docs/limits.md, the refusal names it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pkgutil import resolve_name

import pytest
from support.audits import ask
from support.guards import Spy, guarded, request
from support.serving import recommend, served

from benchmarks.wordings import catalogs
from recvet import Dataset, RecvetError
from recvet.core import limits
from simulation import world


def nest(levels):
    return "[" * levels + "]" * levels


def endless_trace(_):
    trace = {}
    trace["again"] = [trace, trace]
    return {"text": "1. Harbor", "trace": trace}


@pytest.mark.parametrize(
    ("function", "limit"),
    [
        (lambda _: count(), "100,000 items"),
        (lambda _: {"items": count()}, "100,000 items"),
        (lambda _: ["x" * (limits.LONGEST_FIELD + 1)], "1,000,000 characters"),
        (endless_trace, "100 levels"),
    ],
)
def test_a_function_is_held_to_the_limits(tmp_path, function, limit):
    results = ask(function, tmp_path)
    assert (results["complete"], results["calls"]["failed"]) == (False, 1)
    assert f"limit of {limit}" in " ".join(results["notices"])


FILES = {
    "row 2: .* 100 levels": lambda: f'{{"k": 1}}\n{{"context": {nest(101)}}}',
    "row 1: .* 100 levels": lambda: nest(100_000),
    "row 3: this request .* 100 levels": lambda: f"k,context\n1,\n1,{nest(150)}",
    "row 2: .* 10,000,000 bytes": lambda: "k,text\n1," + "x" * (limits.LONGEST_CELL + 1),
    "20,001 columns": lambda: "k" + ",a" * limits.MOST_COLUMNS + "\n1",
    "up to 2,001 columns": lambda: "k" + ",a" * 2000 + "\n1" * 2000,
    "up to 2,002 columns": lambda: "k" + ",a" * 2001 + '\n"1"' * 2000,
    "up to 2,000 columns": lambda: json.dumps([{f"key{n}": 1} for n in range(2000)]),
}


@pytest.mark.parametrize("refusal", FILES)
def test_a_file_is_held_to_the_limits(tmp_path, refusal):
    (tmp_path / "requests").write_text(FILES[refusal]())
    with pytest.raises(RecvetError, match=refusal):
        Dataset.load(requests=tmp_path / "requests")


def test_a_request_as_deep_as_allowed_is_stored(tmp_path, recvet):
    (tmp_path / "requests").write_text(f'{{"k": 5, "context": {{"a": {nest(98)}}}}}')
    ask(lambda _: ["Harbor"], tmp_path / "run", data=Dataset.load(requests=tmp_path / "requests"))
    assert recvet("report", "run").code == 0


def test_read_refuses_an_answer_over_the_limit_and_marks_one_that_it_cuts(recvet):
    def read(text):
        return recvet("read", stdin=json.dumps({"text": text}))

    refused = read("x" * (limits.LONGEST_FIELD + 1))
    assert (refused.code, "limit of 1,000,000 characters" in refused.err) == (2, True)
    assert json.loads(read("x" * 200_000 + "\n1. Heat").out)["outcome"] == "truncated"


@pytest.mark.parametrize(
    ("words", "limit"),
    [
        (
            "".join(f"Nothing from {year} to {year + 1}. " for year in range(1800, 2060)),
            "250 wishes",
        ),
        ("No horror. Scratch that. " * 101, "100 withdrawals"),
    ],
    ids=["wishes", "withdrawals"],
)
@pytest.mark.slow
def test_too_many_wishes_are_refused_and_spare_the_session(tmp_path, words, limit):
    data = Dataset.load(catalogs.table("films"))
    with served(Spy(), tmp_path, "constraints", data=data) as client:
        refused = client.post("/v1/recommend", json=request(words=words, session="s"))
        assert (refused.status_code, f"limit of {limit}" in refused.text) == (422, True)
        assert recommend(client, request(words="No horror.", session="s"))["items"]


def test_every_one_of_many_bans_holds():
    with guarded(Spy(world.TITLES[398:402]), "constraints") as system:
        answer = system.recommend(request(words=f"I have seen {', '.join(world.TITLES[:400])}."))
    assert min(int(item.id) for item in answer.items) == 400


@pytest.mark.parametrize(
    "step",
    [
        "recvet.reading.wishes.reader:WishReader.turns",
        "recvet.reading.discretion.identity:Blinder.__call__",
        "recvet.serve.chat.asking:Asker.request",
        "recvet.serve.traffic.redacting:Redactor.__call__",
    ],
)
def test_others_are_served_while_a_long_message_is_read(tmp_path, monkeypatch, step):
    is_reading, may_go_on, real = threading.Event(), threading.Event(), resolve_name(step)

    def slow_at_first(*arguments, **options):
        if not is_reading.is_set():
            is_reading.set()
            assert may_go_on.wait(10)
        return real(*arguments, **options)

    with served(Spy(), tmp_path, "constraints", "blind") as client, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(step.replace(":", "."), slow_at_first)
        chat = {"messages": [{"role": "user", "content": "No horror, please. " * 60}]}
        long = pool.submit(client.post, "/v1/chat/completions", json=chat)
        assert is_reading.wait(10)
        assert recommend(client, request(words="A comedy."))["items"]
        may_go_on.set()
        assert long.result().status_code == 200
