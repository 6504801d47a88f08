import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest
from support import studies
from support.audits import address_of, start, write_chat_config

PEOPLE = 50


@contextmanager
def running(folder):
    with start(folder, "study", "serve", "--port", "0") as process:
        try:
            yield process, address_of(process)
        finally:
            process.kill()


@pytest.mark.slow
def test_fifty_at_once_and_a_kill_lose_no_acknowledged_answer(tmp_path, server, monkeypatch):
    monkeypatch.setenv("RECVET_STUDY_KEY", studies.KEY)
    write_chat_config(tmp_path, server)
    server.respond = studies.model
    options = {"follow_redirects": True, "timeout": 60, "trust_env": False, "verify": False}
    clients = [httpx.Client(**options) for _ in range(PEOPLE)]
    acknowledged, together = [], threading.Barrier(PEOPLE, timeout=120)

    def until_killed(number):
        client = clients[number]
        page = studies.choose(client)
        together.wait()
        with suppress(httpx.TransportError):
            while form := studies.filled_in(page, rating=1 + number % 5):
                assert client.post("/rate", data=form, follow_redirects=False).status_code == 303
                acknowledged.append((number, int(form["place"])))
                if len(acknowledged) >= 3 * PEOPLE:
                    process.kill()
                page = client.get("/")

    def to_the_end(number):
        """Gives their id, and how many picks they found rated."""
        client = clients[number]
        page, left = client.get("/"), 0
        while form := studies.filled_in(page, rating=1 + number % 5):
            page, left = client.post("/rate", data=form), left + 1
        return re.search(r'completion-code">(\w+)', page.text)[1], 6 - left

    def everyone(url, work):
        for client in clients:
            client.base_url = url
        with ThreadPoolExecutor(PEOPLE) as threads:
            return list(threads.map(work, range(PEOPLE)))

    with running(tmp_path) as (process, url):
        everyone(url, until_killed)
    with running(tmp_path) as (process, url):
        ends, rows = everyone(url, to_the_end), studies.sheet(clients[0])
    assert 3 * PEOPLE <= len(acknowledged) < 6 * PEOPLE
    assert all(place < ends[number][1] for number, place in acknowledged)
    for number, (participant, _) in enumerate(ends):
        assert rows.filter(participant=participant)["rating"].to_list() == [1 + number % 5] * 30
