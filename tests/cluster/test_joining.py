import socket
import sys

import pytest
from support.audits import write_lines


@pytest.fixture
def score(recvet, tmp_path):
    answers = write_lines(tmp_path / "answers.jsonl", [{"subject": "a", "text": "1. Heat"}])
    return lambda address: recvet("score", answers, "--out", "out", "--cluster", address)


def test_an_address_where_nothing_answers_is_refused(score):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        addresses = f"127.0.0.1:{deaf.getsockname()[1]}", "no port", ""
        for finished in map(score, addresses):
            assert (finished.code, "No Ray cluster answers at" in finished.err) == (2, True)


def test_without_ray_the_extra_is_named(score, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "recvet.cluster.joining", raising=False)
    finished = score("auto")
    assert (finished.code, 'pip install ".[cluster]"' in finished.err) == (2, True)
