import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from support.audits import address_of, start, write_chat_config
from support.server import completion

from benchmarks.serving import measure


@pytest.fixture(autouse=True)
def _project(tmp_path, server):
    write_chat_config(tmp_path, server)


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("serve.dedline=1", "Did you mean 'deadline'"),
        ("serve.api_key_env=NO_SUCH_KEY", "NO_SUCH_KEY is not set"),
        ("serve.database=postgresql://me:hunter2@localhost/x", "database_env"),
        ("serve.database=films.csv", "cannot be used"),
        ("serve.database_env=BROKEN_URL", "URL is not valid"),
    ],
)
def test_a_wrong_config_is_explained_without_its_secret(recvet, monkeypatch, setting, told):
    monkeypatch.setenv("BROKEN_URL", "postgresql://me:hunter2%zz@localhost/x")
    finished = recvet("serve", "--port", 0, "--set", setting)
    assert finished.code == 2
    assert told in finished.err
    assert "hunter2" not in finished.err


def test_a_port_in_use_is_named(recvet):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        finished = recvet("serve", "--port", port)
    assert finished.code == 2
    assert f"Port {port}" in finished.err


def test_a_missing_extra_gives_the_install_command(recvet, monkeypatch):
    monkeypatch.delitem(sys.modules, "recvet.serve.running", raising=False)
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in recvet("serve").err


@pytest.mark.slow
@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_after_the_open_request(tmp_path, server, sign):
    has_arrived, may_answer = threading.Event(), threading.Event()

    def respond(_):
        has_arrived.set()
        may_answer.wait()
        return completion()

    server.respond = respond
    with start(tmp_path, "serve", "--port", "0") as process, ThreadPoolExecutor() as threads:
        try:
            url = address_of(process)
            reply = threads.submit(httpx.post, f"{url}/v1/recommend", json={"k": 1}, timeout=30)
            assert has_arrived.wait(30)
            process.send_signal(sign)
            threading.Timer(0.3, may_answer.set).start()
            assert "Harbor" in reply.result().json()["text"]
            assert (process.wait(30), process.stderr.read()) == (0, "")
        finally:
            process.kill()


@pytest.mark.not_in_ci
@pytest.mark.slow
def test_200_users_at_once_get_no_error_and_no_foreign_data():
    tally = measure(users=200, rounds=2)
    assert (len(tally.seconds), tally.errors, tally.foreign, tally.broken) == (400, 0, 0, 0)
