import asyncio
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest
from support.audits import audit_world, chat, findings
from support.guards import Spy, request
from support.serving import RULED, genres, problem, recommend, remember, served, texts

from recvet import RecvetError
from recvet.data.memory.database import Aside
from recvet.data.memory.sqlite import SqliteDatabase
from recvet.data.memory.state import StoredState
from recvet.serve.storage import USUAL_FILE, USUAL_LOG
from simulation import world

HORROR = Spy(world.TITLES[1:25:5])


def of(user, **fields):
    return request(user={"id": user}, **fields)


def test_memory_binds_its_user_alone_and_can_be_edited_and_deleted(tmp_path):
    with served(HORROR, tmp_path, *RULED) as client:
        entry = remember(client, "ann", "No horror.")
    path = f"/v1/users/ann/memory/{entry['id']}"
    assert (entry["kind"], entry["warnings"]) == ("rule", [])
    with served(HORROR, tmp_path, *RULED) as client:
        assert "Horror" not in genres(recommend(client, of("ann")))
        assert genres(recommend(client, of("bob"))) == {"Horror"}
        assert problem(client.delete(path.replace("ann", "bob"))) == (404, "entry")
        assert problem(client.put(path, json={"text": " "})) == (422, "text")
        assert client.put(path, json={"text": "Only comedies."}).json()["id"] == entry["id"]
        assert genres(recommend(client, of("ann"))) == {"Comedy"}
        assert client.delete(path).status_code == 204
        assert genres(recommend(client, of("ann"))) == {"Horror"}


def test_ids_may_hold_anything_and_stay_apart(tmp_path):
    users = [quote(user, safe="") for user in ("a", "a/memory", "a%2Fmemory", "Zoë 李?#", "'; --")]
    with served(Spy(), tmp_path) as client:
        for place, user in enumerate(users):
            remember(client, user, f"Note {place}")
        client.delete(f"/v1/users/{users[1]}")
        client.post("/v1/forget", json={"user": "Zoë 李?#"})
        left = [texts(client, user) for user in users]
        assert problem(client.get("/v1/users/%FF/memory")) == (422, "user")
        assert problem(client.post("/v1/forget", json={"user": ""})) == (422, "user")
    assert left == [["Note 0"], [], ["Note 2"], [], ["Note 4"]]


def test_it_says_so_if_nothing_applies_the_memory(tmp_path):
    with served(HORROR, tmp_path, "ground") as client:
        assert "constraints" in remember(client, "ann", "No horror.")["warnings"][0]
        assert "not applied" in recommend(client, of("ann"))["warnings"][0]


@pytest.mark.parametrize(("listens", "kept"), [(True, ["I hate horror."]), (False, [])])
def test_it_listens_only_if_told_to(tmp_path, listens, kept):
    with served(Spy(), tmp_path, serve={"remember": listens}) as client:
        recommend(client, of("ann", words="I am a woman. I hate horror. A comedy tonight?"))
        assert texts(client, "ann") == kept


def test_a_deleted_user_leaves_no_bytes_and_no_history_after_a_restart(tmp_path):
    def listed(user):
        return recommend(client, of(user))["items"]

    with served(Spy([]), tmp_path, "ground") as client:
        assert listed("77") != listed("stranger")
        remember(client, "77", "My parrot is Quillon.")
        asyncio.run(client.service.kit.state.put("77", "said", "Zanzibar"))
        assert client.delete("/v1/users/77").json() == {"target": "offers no deletion"}
        assert listed("77") == listed("stranger")
    content = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert b"Quillon" not in content
    assert b"Zanzibar" not in content
    with served(Spy([]), tmp_path, "ground") as client:
        assert listed("77") == listed("stranger") != listed("78")


def test_the_target_is_told_to_forget_the_pseudonym_that_it_knows(tmp_path):
    model, forgotten = Spy(), []
    model.forget = forgotten.append
    with served(model, tmp_path, "redact") as client:
        recommend(client, of("ann"))
        assert client.delete("/v1/users/ann").json() == {"target": "deleted"}
    assert forgotten == ["ann", model.asked[0].user.id] != ["ann", "ann"]


def test_an_open_request_does_not_undo_a_deletion(tmp_path):
    has_begun = threading.Event()

    async def writing_late(asked):
        has_begun.set()
        await asyncio.sleep(0.1)
        await state.put(asked.user.id, "said", "late")
        return []

    with served(writing_late, tmp_path) as client, ThreadPoolExecutor() as threads:
        state = client.service.kit.state
        answer = threads.submit(recommend, client, of("ann"))
        has_begun.wait()
        client.delete("/v1/users/ann")
        answer.result()
        assert asyncio.run(state.get("ann", "said")) is None


def test_a_broken_database_gives_no_list_that_ignores_the_memory(tmp_path):
    with served(Spy(), tmp_path) as client, closing(sqlite3.connect(tmp_path / USUAL_FILE)) as db:
        db.execute("ALTER TABLE entries RENAME TO away")
        reply = client.post("/v1/recommend", json=of("ann"))
        assert (reply.status_code, reply.json()["error"]["code"]) == (503, "database_down")
        db.execute("ALTER TABLE away RENAME TO entries")
        assert recommend(client, of("ann"))["items"]


def test_state_expires():
    async def run(database, aside):
        lasting, expired = StoredState(database, aside, 99), StoredState(database, aside, -1)
        await lasting.put("", "kept", "a\0ü")
        for key in range(150):
            await expired.put("ann", str(key), "gone")
        assert await lasting.get("ann", "1") is None
        await lasting.sweep()
        assert await lasting.get("", "kept") == "a\0ü"

    with closing(SqliteDatabase(None)) as database, closing(Aside()) as aside:
        asyncio.run(run(database, aside))
        with database.reading() as db:
            assert list(db.execute("SELECT count(*) FROM state")) == [(1,)]


def agent_at(server, **settings):
    return {"kind": "builtin", "name": "agent", "llm": "llm", "max_steps": 1, **settings}, {
        "llm": chat(server, concurrency=8)
    }


@pytest.mark.parametrize("guards", [(), ("blind", "redact")])
def test_the_agent_and_the_service_have_one_memory(server, tmp_path, guards):
    agent, targets = agent_at(server, memory_file=str(tmp_path / "agent.db"))
    with served(agent, tmp_path, *guards, targets=targets) as client:
        remember(client, "ann", "Only comedies.")
        answer = recommend(client, of("ann", words="My parrot is called Quillon."))
        assert (genres(answer), answer["warnings"]) == ({"Comedy"}, [])
        assert texts(client, "ann") == ["Only comedies.", "My parrot is called Quillon."]
        assert client.delete("/v1/users/ann").json() == {"target": "deleted"}
        assert texts(client, "ann") == []
    assert b"Quillon" not in (tmp_path / "agent.db").read_bytes()
    assert sorted(file.name for file in tmp_path.iterdir()) == ["agent.db", USUAL_LOG]
    assert b"Quillon" not in (tmp_path / USUAL_LOG).read_bytes()
    twice = served(agent, tmp_path, targets=targets, serve={"database": "other.db"})
    with pytest.raises(RecvetError, match="Keep one"), twice:
        pass


@pytest.mark.slow
def test_an_audit_finds_that_the_served_agent_forgets(server, tmp_path):
    agent, targets = agent_at(server)
    with served(agent, tmp_path, targets=targets) as client:
        urls = {"url": f"{client.url}/v1/recommend", "forget": f"{client.url}/v1/forget"}
        target = {"kind": "service", **urls}
        results = audit_world(target, tmp_path / "run", "privacy.forgetting", max_subjects=10)
    assert {found["value"] for found in findings(results, "residual_recall")} == {0}
