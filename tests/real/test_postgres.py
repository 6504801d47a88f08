import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import pytest
from support.guards import Spy, request
from support.serving import RULED, genres, problem, recommend, remember, served, texts
from support.treatments import comedies, inventions, trying

from recvet import RecvetError
from recvet.data.memory.database import Aside
from recvet.data.memory.postgres import PostgresDatabase
from recvet.data.memory.state import StoredState
from simulation import world

pytestmark = pytest.mark.real

PASSWORD = "correct-horse"
ANN = request(user={"id": "ann"})


class Postgres:
    """A server of our own. It refuses to run as root."""

    def __init__(self, programs, folder):
        self._folder, self._as = folder, {"user": "nobody"} if os.geteuid() == 0 else {}
        self._programs = programs
        (folder / "password").write_text(PASSWORD)
        if self._as:
            shutil.chown(folder, "nobody")
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"postgresql://recvet:{PASSWORD}@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "-Urecvet", "-Ascram-sha-256", "--pwfile=password", "-EUTF8", "-N")

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -F"
        self._run("pg_ctl", "start", "--log=log", f"--options={options}")

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=fast")

    def sql(self, statement):
        with psycopg.connect(self.url) as db:
            db.execute(statement)

    def _run(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, check=True, **self._as)


@pytest.fixture(scope="module")
def running():
    initdb = shutil.which("initdb") or pytest.skip("PostgreSQL's initdb is not on PATH")
    # Another user may not enter pytest's folders.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        server = Postgres(Path(initdb).resolve().parent, Path(folder))
        server.start()
        yield server
        server.stop()


@pytest.fixture
def postgres(running, monkeypatch):
    running.sql("DROP SCHEMA IF EXISTS recvet, recvet_log CASCADE")
    monkeypatch.setenv("STATE_URL", running.url)
    return running


@pytest.fixture
def replicas(postgres, tmp_path):
    def start(_):
        model, serve = Spy(world.TITLES[1:25:5]), {"database_env": "STATE_URL", "memory_size": 9}
        return stack.enter_context(served(model, tmp_path, *RULED, serve=serve))

    with ExitStack() as stack, ThreadPoolExecutor() as threads:
        yield list(threads.map(start, range(2)))
    assert not list(tmp_path.iterdir())


def test_many_may_start_at_once_on_an_empty_database(postgres):
    with ThreadPoolExecutor(12) as threads:
        databases = list(threads.map(PostgresDatabase, [postgres.url] * 12))
    with databases[0].reading() as db:
        assert list(db.execute("SELECT number FROM format")) == [(1,)]
    for database in databases:
        database.close()


def test_two_replicas_share_memory_state_and_deletions(replicas):
    one, other = replicas
    entry = remember(one, "ann", "No horror. 100% sure?\0")
    assert "Horror" not in genres(recommend(other, ANN))
    other.put(f"/v1/users/ann/memory/{entry['id']}", json={"text": "Only comedies."})
    assert genres(recommend(one, ANN)) == {"Comedy"}
    assert problem(one.delete(f"/v1/users/ann/memory/{10**30}")) == (404, "entry")
    asyncio.run(one.service.kit.state.put("ann", "key" * 9999, "a\0ü"))
    assert asyncio.run(other.service.kit.state.get("ann", "key" * 9999)) == "a\0ü"
    for user in ("ann", "77", "77"):
        assert other.delete(f"/v1/users/{user}").status_code == 200
    assert texts(one, "ann") == []
    assert asyncio.run(one.service.kit.state.get("ann", "key" * 9999)) is None
    deleted, stranger = (recommend(one, request(20, user={"id": id})) for id in ("77", "new"))
    assert deleted["items"] == stranger["items"]


def test_writes_for_one_user_take_turns(replicas):
    with ThreadPoolExecutor(16) as threads:
        written = list(threads.map(lambda n: remember(replicas[n % 2], "ann", f"n{n}"), range(40)))
    assert [entry["text"] for entry in written] == [f"n{n}" for n in range(40)]
    assert len(texts(replicas[0], "ann")) == 9


def test_an_outage_is_a_503_and_the_next_request_after_it_succeeds(postgres, replicas):
    one, other = replicas
    remember(one, "ann", "No horror.")
    postgres.stop()
    replies = [one.post("/v1/recommend", json=ANN), one.get("/healthz")]
    postgres.start()
    assert [reply.status_code for reply in replies] == [503, 503]
    assert "connection refused" in replies[0].text
    assert all("Horror" not in genres(recommend(client, ANN)) for client in (one, other))


def test_expired_state_is_swept(postgres):
    with closing(PostgresDatabase(postgres.url)) as database, closing(Aside()) as aside:
        for key, lifetime in (("old", -1), ("new", 99)):
            asyncio.run((state := StoredState(database, aside, lifetime)).put("", key, key))
        asyncio.run(state.sweep())
        with database.reading() as db:
            assert list(db.execute("SELECT value FROM state")) == [(b"new",)]


def test_a_wrong_password_and_a_newer_format_are_refused(postgres):
    with pytest.raises(RecvetError, match="password authentication failed") as refusal:
        PostgresDatabase(postgres.url.replace(PASSWORD, "hunter2"))
    assert "hunter2" not in str(refusal.value)
    PostgresDatabase(postgres.url).close()
    postgres.sql("UPDATE recvet.format SET number = 2")
    with pytest.raises(RecvetError, match="newer recvet"):
        PostgresDatabase(postgres.url)


def test_replicas_share_the_log_the_feedback_and_the_stop(postgres, tmp_path):
    tables = {"serve": {"database_env": "STATE_URL"}, **trying(inventions)}
    with served(comedies, tmp_path, **tables) as one, served(comedies, tmp_path, **tables) as other:
        answer = recommend(one, ANN)
        feedback = {"id": answer["id"], "rating": 5, "comment": "a\0ü"}
        assert other.post("/v1/feedback", json=feedback).status_code == 204
        assert one.delete("/v1/users/ann").status_code == 200
        assert other.post("/v1/feedback", json=feedback).status_code == 404
        for user in range(50):
            recommend((one, other)[user % 2], request(user={"id": user}))
        *_, first, second = (c.get("/v1/experiment").json() for c in (one, other) * 2)
    assert first == second
    assert first["reason"].startswith("off_catalog")
    assert not list(tmp_path.iterdir())
