"""What a logged answer costs, alone and on a local cluster of two nodes, and a billion of them."""

import csv
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.speed.answers import CONDITIONS, K, lists, write_answers, write_catalog
from benchmarks.speed.processes import Bench
from benchmarks.tables import publish

_PAGE = "scale.md"
_FEW, _MANY, _EACH = 10_000, 60_000, 10
_BILLION, _A_RUN = 1e9, 1e6
_USD_A_CORE_HOUR = 0.05
_WEEK = 7 * 86_400


class Rates(NamedTuple):
    """For one further answer."""

    alone: float
    driver: float
    gigabytes: float
    stored_gigabytes: float


def run(bench: Bench) -> None:
    catalog, titles = write_catalog(bench, 10_000)
    with _two_nodes() as address:
        rates = {
            name: _rates(bench, name, catalog, titles, address) for name in ("score", "monitor")
        }
    header = "", "CPU ms, alone", "On the driver, with a cluster", "Memory, kB", "Run folder, kB"
    publish(_PAGE, "rates", header, ((f"`{name}`", *_one(own)) for name, own in rates.items()))
    header = "", "Core-hours", "USD", "GB of memory a run", "GB of run folders"
    publish(
        _PAGE, "billion", header, ((f"`{name}`", *_billion(own)) for name, own in rates.items())
    )


def _one(rates: Rates) -> Iterator[str]:
    yield from (f"{rates.alone * 1e3:.2f}", f"{rates.driver * 1e3:.2f}")
    yield from (f"{rates.gigabytes * 1e6:.2f}", f"{rates.stored_gigabytes * 1e6:.2f}")


def _billion(rates: Rates) -> Iterator[str]:
    hours = rates.alone * _BILLION / 3600
    yield from (f"{hours:,.0f}", f"{hours * _USD_A_CORE_HOUR:,.0f}")
    yield from (f"{rates.gigabytes * _A_RUN:.1f}", f"{rates.stored_gigabytes * _BILLION:,.0f}")


def _rates(bench: Bench, command: str, catalog: Path, titles: list[str], address: str) -> Rates:
    totals = []
    for answers in (_FEW, _MANY):
        subjects = answers // _EACH
        given = (
            (write_answers(bench, titles, subjects, _EACH // len(CONDITIONS)), "--k", K)
            if command == "score"
            else (_write_log(bench, titles, subjects),)
        )
        before = _gigabytes_in(bench.folder)
        alone, found = bench.recvet(command, *given, "--catalog", catalog)
        stored = _gigabytes_in(bench.folder) - before
        shared, same = bench.recvet(command, *given, "--catalog", catalog, "--cluster", address)
        assert found["findings"] == same["findings"]
        totals.append(Rates(alone.cpu, shared.cpu, alone.gigabytes, stored))
    return Rates(*(max(many - few, 0) / (_MANY - _FEW) for few, many in zip(*totals, strict=True)))


def _write_log(bench: Bench, titles: list[str], users: int) -> Path:
    with (path := bench.folder / "log.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["timestamp", "user", "gender", "request", "text"])
        for user, number, text in lists(titles, users, _EACH):
            moment = 1_800_000_000 + _WEEK * number // _EACH + user
            words = f"Something for tonight, but no Genre {(user + number) % 19}."
            writer.writerow([moment, f"user {user}", ("male", "female")[user % 2], words, text])
    return path


def _gigabytes_in(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e9


@contextmanager
def _two_nodes() -> Iterator[str]:
    # Ray reads the first when it is imported. It keeps every node on the loopback interface.
    os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_AUTH_TOKEN=secrets.token_hex())
    from ray.cluster_utils import Cluster

    cluster = Cluster(
        initialize_head=True, head_node_args={"num_cpus": 1, "include_dashboard": False}
    )
    try:
        cluster.add_node(num_cpus=1)
        yield cluster.address
    finally:
        cluster.shutdown()
