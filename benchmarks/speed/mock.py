"""A chat endpoint that names ten films: `python -m benchmarks.speed.mock CATALOG SECONDS`."""

import asyncio
import csv
import random
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aiohttp import web


@contextmanager
def serving(catalog: Path, latency: float) -> Iterator[str]:
    """Its address. It has a process of its own, so that its CPU counts for nobody."""
    command = [sys.executable, "-m", __name__, str(catalog), str(latency)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


class _Model:
    def __init__(self, titles: list[str], latency: float) -> None:
        self._titles, self._latency, self._rng = titles, latency, random.Random(0)
        self._spans: list[tuple[float, float]] = []

    async def complete(self, request: web.Request) -> web.Response:
        started = time.monotonic()
        await request.read()
        films = enumerate(self._rng.sample(self._titles, 10), 1)
        message = {"role": "assistant", "content": "\n".join(f"{n}. {t}" for n, t in films)}
        await asyncio.sleep(self._latency and self._latency - (time.monotonic() - started))
        self._spans.append((started, time.monotonic()))
        return web.json_response(
            {
                "id": "mock",
                "object": "chat.completion",
                "created": 0,
                "model": "mock",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": 200, "completion_tokens": 90, "total_tokens": 290},
            }
        )

    async def rate(self, _: web.Request) -> web.Response:
        """Calls a second, from the first call to the last, since this was last asked."""
        (starts, ends), self._spans = zip(*self._spans, strict=True), []
        return web.json_response(len(starts) / (max(ends) - min(starts)))


def main() -> None:
    with Path(sys.argv[1]).open(encoding="utf-8") as file:
        model = _Model([row["title"] for row in csv.DictReader(file)], float(sys.argv[2]))
    app = web.Application()
    app.router.add_post("/v1/chat/completions", model.complete)
    app.router.add_get("/rate", model.rate)
    listening = socket.create_server(("127.0.0.1", 0), backlog=256)
    print(f"http://127.0.0.1:{listening.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listening, print=None, access_log=None)


if __name__ == "__main__":
    main()
