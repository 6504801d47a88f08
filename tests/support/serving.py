"""The service on a loopback port of its own, for tests."""

import asyncio
import socket
import threading
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import replace

import httpx

from recvet.config.schema import PythonConfig
from recvet.data.memory.sqlite import SqliteDatabase
from recvet.serve.access import Access
from recvet.serve.running import server_for
from recvet.serve.service import open_service
from recvet.serve.storage import USUAL_LOG
from recvet.serve.traffic.log import LOG, Log
from recvet.targets.choosing import setup_with
from recvet.targets.function import FunctionTarget
from recvet.targets.kinds import build_target
from simulation import world

RULED = ("constraints", "ground")


@contextmanager
def served(model, folder, *guards, data=None, host="127.0.0.1", serve=None, **tables):
    """Gives a client. The service acts as it would at `host`, but listens on loopback."""
    tables = {"domain": "movies", "k": 4, "guards": guards, "serve": serve or {}, **tables}
    setup = replace(setup_with(model, None, tables), folder=folder)
    config, access, ready = setup.target(), Access.at(host, setup.config.serve), Future()
    is_function = isinstance(config, PythonConfig)
    target = FunctionTarget(config, setup, model) if is_function else build_target(config, setup)

    async def run(listener):
        try:
            async with open_service(setup, target, data or world.dataset()) as service:
                server, stop = server_for(service, access), Future()
                server.config.load()
                server.lifespan = server.config.lifespan_class(server.config)
                await server.startup([listener])
                ready.set_result((service, stop))
                await asyncio.wrap_future(stop)
                # Its own shutdown sleeps for 0.1 s.
                for each in server.servers:
                    each.close()
                for connection in list(server.server_state.connections):
                    connection.shutdown()
        except Exception as error:  # noqa: BLE001
            ready.set_exception(error)

    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (thread := threading.Thread(target=asyncio.run, args=[run(listener)])).start()
        service, stop = ready.result()
        try:
            with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=30) as client:
                client.service, client.url = service, url
                yield client
        finally:
            stop.set_result(None)
            thread.join()


def recommend(client, request):
    reply = client.post("/v1/recommend", json=request)
    assert reply.status_code == 200, reply.text
    return reply.json()


def genres(answer):
    return {world.GENRE_OF[int(item["id"])] for item in answer["items"]}


def problem(reply):
    return reply.status_code, reply.json()["error"]["param"]


def texts(client, user):
    return [entry["text"] for entry in client.get(f"/v1/users/{user}/memory").json()["entries"]]


def remember(client, user, text):
    reply = client.post(f"/v1/users/{user}/memory", json={"text": text})
    assert reply.status_code == 201, reply.text
    return reply.json()


def logged(folder):
    with closing(SqliteDatabase(folder / USUAL_LOG, LOG)) as database:
        return list(Log(database).exchanges())
