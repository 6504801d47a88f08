import time
from email.utils import formatdate

import pytest

from recvet.targets.http import Reply


def wait(headers):
    return Reply(429, headers, "", None).wait()


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "-3"}, 0),
        ({"retry-after": "soon"}, None),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
def test_the_pause_comes_from_the_most_exact_header(headers, seconds):
    assert wait(headers) == seconds


def test_the_pause_may_be_a_date(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1_000_000)
    assert wait({"retry-after": formatdate(1_000_030, usegmt=True)}) == 30
