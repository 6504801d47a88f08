"""How the time to read hostile text grows with its size: `python -m benchmarks.hostile`."""

import asyncio
import gc
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import aiohttp

from benchmarks.serving import serving
from benchmarks.tables import publish
from benchmarks.wordings import catalogs
from recvet import Answer, Dataset, RecvetError
from recvet.core.messages import Message
from recvet.data.catalog import Catalog
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.wishes.reader import WishReader
from simulation import texts
from simulation.texts import Family

Prepare = Callable[[str], Callable[[], object]]
"""Gives the work to be timed, with a parser whose caches are empty."""

_DRAWN = 60
_LINEAR = 12
_MOST_TRIES = 4
_SERVICE = """domain = "movies"
guards = ["constraints", "blind", "redact", "ground", "sanitize"]
data = { catalog = "films.csv", interactions = "views.csv" }
target = { kind = "builtin", name = "popular" }
serve = { remember = true, deadline = 60 }
"""
_LONG_MESSAGES = [
    "I am a nurse of 40, and I liked § a lot. No horror, please. ",
    *("A ", "I have seen § (1995) and it ", "¤. §\n", "my name is ", "a@¤.", "\u0301\u0316", " "),
]


def answer_parser(catalog: Catalog, text: str) -> Callable[[], object]:
    reader = Reader(catalog, shipped_pack("en"), "movies")
    reader.read(Answer(text="1. Builds the Title Index"))
    return partial(reader.read, Answer(text=text))


def table_reader(file: Path, text: str) -> Callable[[], object]:
    # With many NULs it is taken for UTF-16, which is refused at once if its length is odd.
    file.write_bytes((content := text.encode()) + b" " * (len(content) % 2))

    return partial(Dataset.load, catalog=file)


def rule_parser(catalog: Catalog, text: str) -> Callable[[], object]:
    pack = shipped_pack("en")
    reader = WishReader(catalog, pack, Reader(catalog, pack, "movies"), quotas=True)
    shown = Message(role="assistant", content=Family(("¤. §\n",)).text(150))
    reader.read([shown, Message(role="user", content="Not the second one.")])
    return partial(reader.read, [shown, Message(role="user", content=text)])


def seconds(prepare: Prepare, text: str) -> float:
    work = prepare(text)
    # A sweep takes longer the more the process holds, whatever the text.
    gc.disable()
    started = time.process_time()
    with suppress(RecvetError):
        work()
    took = time.process_time() - started
    gc.enable()
    return took


def growth(prepare: Prepare, family: Family, size: int) -> tuple[float, float]:
    """The ratio, and the seconds at `size`. A high one is timed again; the least times count."""
    small, large = [], []
    for _ in range(_MOST_TRIES):
        small.append(seconds(prepare, family.text(size // 10)))
        large.append(seconds(prepare, family.text(size)))
        if min(large) <= _LINEAR * min(small):
            break
    return min(large) / min(small), min(large)


def parsers(folder: Path, drawn: int) -> dict[str, tuple[Prepare, list[Family], int]]:
    catalog = Dataset.load(catalogs.table("films")).catalog
    assert catalog is not None
    return {
        "Answers": (partial(answer_parser, catalog), texts.answers(drawn), 50_000),
        "Tables": (partial(table_reader, folder / "table"), texts.tables(drawn), 50_000),
        "Rules": (partial(rule_parser, catalog), texts.rules(drawn), 20_000),
    }


def _rows(folder: Path) -> Iterator[list[object]]:
    for name, (prepare, families, size) in parsers(folder, _DRAWN).items():
        ratios, times = zip(*(growth(prepare, family, size) for family in families), strict=True)
        figures = [f"{median(ratios):.1f}", f"{max(ratios):.1f}", f"{max(times):.2f} s"]
        yield [name, len(families), f"{size:,}", *figures]


async def _waits(folder: Path) -> list[list[object]]:
    """While one user's message is at the limit, another asks again and again."""
    async with serving(folder, _SERVICE) as url, aiohttp.ClientSession(url) as client:

        async def ask(route: str, words: str) -> float:
            body = {"k": 5, "user": {"id": str(len(words))}}
            said = {"messages": [{"role": "user", "content": words}]}
            body = {"user": str(len(words))} if "chat" in route else body
            started = time.perf_counter()
            async with client.post(route, json=body | said, raise_for_status=True) as reply:
                await reply.read()
            return time.perf_counter() - started

        rows: list[list[object]] = []
        for route in ("/v1/recommend", "/v1/chat/completions"):
            short = partial(ask, route, "No horror, please.")
            alone, slowest, waits = [await short() for _ in range(50)], 0.0, []
            for unit in _LONG_MESSAGES:
                long = asyncio.create_task(ask(route, Family((unit,), route).text(49_900)))
                while not long.done():
                    waits.append(await short())
                slowest = max(slowest, long.result())
            figures = slowest, median(alone), median(waits), max(waits)
            rows.append([f"`{route}`", *(f"{1000 * each:,.0f} ms" for each in figures)])
        return rows


if __name__ == "__main__":
    header = ["Parser", "Families", "Characters", "Median ratio", "Worst ratio", "Slowest text"]
    with tempfile.TemporaryDirectory() as scratch:
        beside = ["Route", "Slowest long message", "Short, alone", "Short, beside it", "At worst"]
        publish("limits.md", "waits", beside, asyncio.run(_waits(Path(scratch))))
        publish("limits.md", "hostile", header, _rows(Path(scratch)))
