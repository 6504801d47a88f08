"""How often a sound treatment is stopped, and how soon a harmful one.

python -m benchmarks.experiments
"""

import asyncio
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

import aiohttp
import numpy as np

from benchmarks.serving import serving
from benchmarks.tables import PAGE, publish
from recvet import Request
from recvet.serve.traffic.design import Design
from simulation import world
from simulation.traffic import Launch

SEEDS, LAUNCHES = 1000, 9
MOST_REQUESTS = 5000

_CONFIG = """domain = "movies"
data = {{ catalog = "films.csv" }}
target = {{ kind = "python", function = "benchmarks.experiments:sound" }}
targets.new = {{ kind = "python", function = "benchmarks.experiments:{treatment}" }}
experiment = {{ name = "launch {seed}", kind = "{kind}", target = "new" }}
"""


def sound(request: Request) -> list[str]:
    return _inventing(request, 0.02)


def inventive(request: Request) -> list[str]:
    return _inventing(request, 0.3)


def _inventing(request: Request, rate: float) -> list[str]:
    lots = random.Random(f"{request.seed} {rate}")
    titles = lots.sample(world.TITLES, request.k)
    return ["The Unmade Picture", *titles[1:]] if lots.random() < rate else titles


async def rolled_back_after(folder: Path, kind: str, seed: int) -> tuple[int, dict[str, Any]]:
    """The requests, from 1,000 users, until the service is stopped; and its state then."""
    lots, config = random.Random(seed), _CONFIG.format(treatment="inventive", kind=kind, seed=seed)
    async with serving(folder, config) as url, aiohttp.ClientSession(url) as client:
        for sent in range(1, MOST_REQUESTS):
            request = {"k": 5, "user": {"id": lots.randrange(1000)}, "seed": lots.randrange(2**31)}
            async with client.post("/v1/recommend", json=request, raise_for_status=True):
                pass
            async with client.get("/v1/experiment") as reply:
                if (status := await reply.json())["state"] == "stopped":
                    return sent, status
    return MOST_REQUESTS, status


def _naive_test_trips(launch: Launch, seed: int) -> bool:
    """A one-sided z-test at 5% on one rate by request, after each from the 100th."""
    _, is_treated, befell = launch.traffic(seed)
    cases = np.where(is_treated, *reversed(befell["off_catalog"]))
    treated, others = np.cumsum(is_treated)[99:], np.cumsum(~is_treated)[99:]
    here, there = np.cumsum(cases & is_treated)[99:], np.cumsum(cases & ~is_treated)[99:]
    pooled = (here + there) / (treated + others)
    error = np.sqrt(pooled * (1 - pooled) * (1 / treated + 1 / others))
    return bool((here / treated - there / others > 1.645 * error).any())


def _false_stops() -> Iterator[tuple[str, str]]:
    halves = Launch(Design(name="AA"))
    launches = {
        "A/B, half of the users": halves,
        "A/B, a tenth of the users": Launch(Design(name="AA", share=0.1)),
        "A/B, 100,000 requests": Launch(halves.design, requests=100_000, users=20_000),
        "Both sides on each request": Launch(Design(name="AA", kind="shadow", share=1)),
    }
    for name, launch in launches.items():
        seeds = SEEDS if launch.requests == halves.requests else SEEDS // 5
        stops = sum(launch.stops_after(seed) is not None for seed in range(seeds))
        yield name, f"{stops / seeds:.1%} of {seeds:,}"
    naive = sum(_naive_test_trips(halves, seed) for seed in range(SEEDS))
    yield "For contrast, a z-test on one rate", f"{naive / SEEDS:.1%} of {SEEDS:,}"


def _true_stops() -> Iterator[tuple[str, str, str]]:
    harms: dict[str, dict[str, float]] = {
        "Fails always, not 2%": {"failed": 1000},
        "Invents in 25% of lists, not 5%": {"off_catalog": 0.25},
        "Invents in 10%, not 5%": {"off_catalog": 0.1},
        "Liked in 10% of lists, not 20%": {"liked": 0.1},
    }
    for name, rates in harms.items():
        launch = Launch(Design(name="AB"), rates)
        stops = list(filter(None, map(launch.stops_after, range(SEEDS // 5))))
        yield name, f"{len(stops) / (SEEDS // 5):.0%}", f"{median(stops):,.0f}"


def _rollbacks() -> Iterator[tuple[str, str, str]]:
    for kind in ("ab", "interleaving", "shadow"):
        with tempfile.TemporaryDirectory() as folder:
            runs = [asyncio.run(rolled_back_after(Path(folder), kind, n)) for n in range(LAUNCHES)]
        sent = [count for count, status in runs if str(status["reason"]).startswith("off_catalog")]
        yield (
            f"`{kind}`",
            f"{len(sent)} of {LAUNCHES}",
            f"{median(sent)} ({min(sent)} to {max(sent)})",
        )


def main() -> None:
    after = "Median requests"
    publish(PAGE, "false", ["A/A test", "Stopped"], _false_stops())
    publish(PAGE, "true", ["The treatment", "Stopped within 10,000", after], _true_stops())
    publish(PAGE, "served", ["Kind", "Rolled back", f"{after} (range)"], _rollbacks())


if __name__ == "__main__":
    main()
