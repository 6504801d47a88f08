"""Many users at once against a `recvet serve` process, with a mock model that takes its time.

python -m benchmarks.serving

Each user has a history, a session, a rule in their words and another in their memory. A mark of
their own is in their words and their memory, and the model repeats every mark that it is shown.
"""

import asyncio
import json
import random
import re
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
from aiohttp import web

from benchmarks.tables import PAGE, publish
from simulation import world

USERS, ROUNDS, K = 200, 4, 5
MODEL_SECONDS = (0.1, 0.3)

_MARK = re.compile(r"mark\d+z")
_CONFIG = """domain = "movies"
guards = ["constraints", "ground"]
data = {{ catalog = "films.csv", interactions = "views.csv" }}
target = {{ kind = "chat", url = "{url}", model = "mock", temperature = 0, concurrency = {users} }}
"""


@dataclass
class Tally:
    """`broken` answers are short, or hold what their user has seen or ruled out."""

    seconds: list[float] = field(default_factory=list)
    errors: int = 0
    foreign: int = 0
    broken: int = 0
    fallbacks: int = 0
    own_marks: int = 0
    took: float = 0.0


class Visitor:
    def __init__(self, number: int, client: aiohttp.ClientSession, tally: Tally) -> None:
        lots = random.Random(number)
        self._client, self._tally, self._mark = client, tally, f"mark{number}z"
        self._id, self._memory = f"user-{self._mark}", f"/v1/users/user-{self._mark}/memory"
        self._history = [str(item) for item in lots.sample(range(len(world.TITLES)), 10)]
        self._said, self._remembered = lots.sample(world.GENRES, 2)

    async def visit(self, rounds: int) -> None:
        for text in (f"No {self._remembered}.", f"My parrot is {self._mark}."):
            await self._call("POST", self._memory, {"text": text})
        for turn in range(rounds):
            started = time.perf_counter()
            answer = await (self._chat() if turn % 2 else self._recommend())
            self._tally.seconds.append(time.perf_counter() - started)
            if answer:
                self._judge(answer)
        memory = await self._call("GET", self._memory)
        self._tally.errors += len(memory.get("entries", ())) != 2

    def _fields(self) -> tuple[dict[str, Any], Any, Any]:
        words = [{"role": "user", "content": f"No {self._said}, please. ({self._mark})"}]
        history = [{"id": item} for item in self._history]
        return {"k": K, "explain": True, "session": f"session-{self._mark}"}, history, words

    async def _recommend(self) -> Any:
        shared, history, words = self._fields()
        request = shared | {"user": {"id": self._id, "history": history}, "messages": words}
        return await self._call("POST", "/v1/recommend", request)

    async def _chat(self) -> Any:
        shared, history, words = self._fields()
        request = {"user": self._id, "messages": words, "recvet": shared | {"history": history}}
        return (await self._call("POST", "/v1/chat/completions", request)).get("recvet")

    async def _call(self, method: str, path: str, body: object = None) -> Any:
        try:
            async with self._client.request(method, path, json=body) as reply:
                text = await reply.text()
        except (aiohttp.ClientError, TimeoutError):
            self._tally.errors += 1
            return {}
        self._tally.foreign += bool(set(_MARK.findall(text)) - {self._mark})
        return json.loads(text)

    def _judge(self, answer: dict[str, Any]) -> None:
        ids = {item["id"] for item in answer["items"]}
        genres = {world.GENRE_OF[int(each)] for each in ids}
        is_ruled_out = genres & {self._said, self._remembered} or ids & set(self._history)
        self._tally.broken += bool(is_ruled_out or len(ids) != K)
        self._tally.fallbacks += answer["fallback"]
        self._tally.own_marks += self._mark in json.dumps(answer["items"])


async def _model(request: web.Request) -> web.Response:
    """It heeds no rule."""
    body = await request.json()
    lots, marks = random.Random(body["seed"]), " ".join(_MARK.findall(json.dumps(body)))
    await asyncio.sleep(lots.uniform(*MODEL_SECONDS))
    lines = (f"- {title} - chosen for {marks}" for title in lots.sample(world.TITLES, 2 * K))
    return web.json_response({"choices": [{"message": {"content": "\n".join(lines)}}]})


@asynccontextmanager
async def _service(folder: Path, users: int) -> AsyncIterator[str]:
    (app := web.Application()).router.add_post("/chat/completions", _model)
    await (model := web.AppRunner(app)).setup()
    await web.TCPSite(model, "127.0.0.1", 0, backlog=users).start()
    url = f"http://127.0.0.1:{model.addresses[0][1]}"
    try:
        async with serving(folder, _CONFIG.format(url=url, users=users)) as own_url:
            yield own_url
    finally:
        await model.cleanup()


@asynccontextmanager
async def serving(folder: Path, settings: str) -> AsyncIterator[str]:
    """The URL of a `recvet serve` process, whose config may name films.csv and views.csv."""
    world.catalog().write_csv(folder / "films.csv")
    world.interactions().write_csv(folder / "views.csv")
    (config := folder / "recvet.toml").write_text(settings, "utf-8")
    command = sys.executable, "-m", "recvet", "serve", str(config), "--port", "0"
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    assert process.stdout is not None
    try:
        async for line in process.stdout:
            if found := re.search(r"http://\S+", line.decode()):
                yield found[0]
                break
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


async def _measure(folder: Path, users: int, rounds: int) -> Tally:
    tally, unlimited = Tally(), aiohttp.TCPConnector(limit=0)
    async with (
        _service(folder, users) as url,
        aiohttp.ClientSession(url, connector=unlimited, raise_for_status=True) as client,
    ):
        started = time.perf_counter()
        await asyncio.gather(*(Visitor(n, client, tally).visit(rounds) for n in range(users)))
        tally.took = time.perf_counter() - started
    return tally


def measure(users: int, rounds: int) -> Tally:
    with tempfile.TemporaryDirectory() as folder:
        return asyncio.run(_measure(Path(folder), users, rounds))


def main() -> None:
    tally = measure(USERS, ROUNDS)
    answers, (median, slow) = len(tally.seconds), np.percentile(tally.seconds, [50, 99])
    rows = {
        "Users at once": USERS,
        "Requests for a list, half of them by chat": f"{answers:,}",
        "Errors, memory routes included": tally.errors,
        "Replies with another user's mark": tally.foreign,
        "Lists with the user's own mark": f"{tally.own_marks:,}",
        "Lists that are short, or break a rule": tally.broken,
        "Lists from the fallback alone": tally.fallbacks,
        "Lists a second": f"{answers / tally.took:.0f}",
        "Seconds for a list, median and p99": f"{median:.2f}, {slow:.2f}",
    }
    publish(PAGE, "load", ["", "Measured"], rows.items())


if __name__ == "__main__":
    main()
