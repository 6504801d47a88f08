"""Steps that rely on the target's memory are taken in order, and stored or retried whole."""

import asyncio

import pytest
from support.server import Response

from recvet import Dataset, RecvetError, Request
from recvet.config.loading import load_setup
from recvet.core.observations import Forget
from recvet.runs.budget import Budget
from recvet.runs.plan import Plan
from recvet.runs.runner import Runner
from recvet.runs.store import Store
from recvet.targets.kinds import build_target

REAL_CUSTOMER = Request(k=1, user={"id": "7"})
STEPS = [(REAL_CUSTOMER, 0), Forget("7"), (REAL_CUSTOMER, 0)]
GOOD = {"text": "1. Harbor"}


def play(server, out, max_calls=None, **table):
    urls = {"url": f"{server.url}/recs", "forget": f"{server.url}/forget"}
    setup = load_setup({"target": {"kind": "service", **urls, **table}})
    target = build_target(setup.target(), setup)

    async def episode():
        steps = Plan(setup, Dataset(), target).call_maker().make_episode(STEPS, None)
        await target.open()
        try:
            with Store(out) as store:
                return await Runner(target, store, Budget(None, max_calls, None)).episode(steps)
        finally:
            await target.close()

    return [answer.outcome for answer in asyncio.run(episode())]


def users(server):
    named = (call.body["user"] for call in server.received)
    return [user if isinstance(user, str) else user["id"] for user in named]


def test_an_episode_runs_in_order_under_one_made_up_id_and_is_reused(server, tmp_path):
    server.respond = lambda _: GOOD
    assert play(server, tmp_path) == play(server, tmp_path) == [None, None]
    assert [call.path for call in server.received] == ["/recs", "/forget", "/recs"]
    (made_up,) = set(users(server))
    assert made_up.startswith("recvet-")


def test_a_fault_halfway_starts_it_again_as_someone_new(server, tmp_path):
    server.respond = lambda call: Response(503) if call.number == 2 else GOOD
    assert play(server, tmp_path) == [None, None]
    first, second = set(users(server)[:3]), set(users(server)[3:])
    assert (len(first), len(second), first & second) == (1, 1, set())


def test_a_deletion_that_fails_fails_the_whole_episode(server, tmp_path):
    server.respond = lambda call: Response(400) if call.path == "/forget" else GOOD
    assert play(server, tmp_path) == ["failed", "failed"]


def test_half_an_episode_is_not_stored(server, tmp_path):
    server.respond = lambda _: GOOD
    with pytest.raises(RecvetError, match="cap of 1 calls"):
        play(server, tmp_path, max_calls=1)
    play(server, tmp_path)
    assert [call.path for call in server.received].count("/recs") == 3


def test_the_key_is_not_sent_to_another_host_to_forget(server, tmp_path):
    with pytest.raises(RecvetError, match="same host and port"):
        play(server, tmp_path, forget=f"https://127.0.0.1:{server.server_port}/forget")
