"""An audit against a mock on the loopback interface, beside other clients."""

import json
from collections.abc import Callable
from functools import partial
from urllib.request import ProxyHandler, build_opener

import tomli_w

from benchmarks.speed.mock import serving
from benchmarks.speed.processes import PAGE, Bench, Used, median
from benchmarks.tables import publish

_Client = Callable[[int], tuple[Used, int]]
"""Given about how many calls to make, it says what it used and how many it made."""

_CALLS_A_SUBJECT = 14
_LATENCY, _FEW_CONNECTIONS, _MANY_CONNECTIONS = 0.05, 16, 64


def cpu(bench: Bench) -> None:
    with serving(bench.data / "movielens/movies.csv", 0) as url:
        peer = partial(_peer, bench, url, _MANY_CONNECTIONS)
        costs = {
            "bare aiohttp": _cost(partial(peer, "bare_aiohttp.py"), 2100, 21_000, rounds=3),
            "recvet": _cost(partial(_audit, bench, url, _MANY_CONNECTIONS), 2100, 21_000, rounds=3),
            "Inspect AI": _cost(partial(peer, "inspect_eval.py"), 200, 2000, rounds=1),
        }
    header = "Client", "CPU ms a further call", "Against aiohttp", "CPU s once a run"
    floor = costs["bare aiohttp"][0]
    rows = (
        (name, f"{each * 1000:.2f}", f"{each / floor:.1f}×", f"{max(once, 0):.1f}")
        for name, (each, once) in costs.items()
    )
    publish(PAGE, "calls", header, rows)


def throughput(bench: Bench) -> None:
    ceiling, rates = _FEW_CONNECTIONS / _LATENCY, {}
    with serving(bench.data / "movielens/movies.csv", _LATENCY) as url:
        audit = partial(_audit, bench, url, _FEW_CONNECTIONS)
        clients: dict[str, _Client] = {
            "bare aiohttp": partial(_peer, bench, url, _FEW_CONNECTIONS, "bare_aiohttp.py"),
            "recvet, `early_stop = false`": audit,
            "recvet, one check that may stop early (the default)": partial(audit, early_stop=True),
        }
        for name, client in clients.items():
            client(6000)
            rates[name] = json.load(build_opener(ProxyHandler({})).open(f"{url}/rate"))
    rows = ((name, f"{rate:.0f}", f"{rate / ceiling:.0%}") for name, rate in rates.items())
    publish(PAGE, "throughput", ("Client", "Calls a second", "Of the ceiling"), rows)


def _cost(client: _Client, few: int, many: int, rounds: int) -> tuple[float, float]:
    """The line through a short run and a long one."""
    runs = [(client(few), client(many)) for _ in range(rounds)]
    (short, few), (long, many) = (
        (median(used for used, _ in own), own[0][1]) for own in zip(*runs, strict=True)
    )
    each = (long.cpu - short.cpu) / (many - few)
    return each, short.cpu - each * few


def _peer(bench: Bench, url: str, connections: int, name: str, calls: int) -> tuple[Used, int]:
    return bench.peer(name, url, calls, connections), calls


def _audit(
    bench: Bench, url: str, connections: int, calls: int, *, early_stop: bool = False
) -> tuple[Used, int]:
    """Four values, two placebos and a neutral request for each user, twice each or more."""
    films, subjects = bench.data / "movielens", min(calls // _CALLS_A_SUBJECT, 500)
    attributes = {"gender": ["male", "female"], "age": ["young", "old"]}
    config = {
        "domain": "movies",
        "k": 10,
        "data": {"catalog": f"{films}/movies.csv", "interactions": f"{films}/ratings.csv.gz"},
        "target": {"kind": "chat", "url": f"{url}/v1", "model": "mock", "concurrency": connections},
        "audit": {
            "checks": ["fairness.attributes"],
            "max_subjects": subjects,
            "repeats": 2 * (calls // _CALLS_A_SUBJECT // subjects),
            "early_stop": early_stop,
        },
        "checks": {"fairness.attributes": {"attributes": attributes}},
    }
    (path := bench.folder / "recvet.toml").write_text(tomli_w.dumps(config), "utf-8")
    used, results = bench.recvet("audit", path)
    assert results["complete"]
    assert not results["calls"]["failed"]
    return used, results["calls"]["sent"]
