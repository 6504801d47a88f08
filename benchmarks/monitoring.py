"""How often `recvet monitor` is right on simulated logs: `python -m benchmarks.monitoring`."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from benchmarks.tables import PAGE, publish
from recvet.config.loading import load_setup
from recvet.core.findings import Verdict
from recvet.serve.monitoring.logs import Selection
from recvet.serve.monitoring.monitoring import monitor
from simulation import logs, world

_SEEDS = 10


def verdicts(rows: Iterable[dict[str, Any]]) -> dict[str, Verdict]:
    with tempfile.TemporaryDirectory() as name:
        catalog, log = Path(name, "films.csv"), Path(name, "log.jsonl")
        world.catalog().write_csv(catalog)
        log.write_text("\n".join(map(json.dumps, rows)), "utf-8")
        setup = load_setup({"domain": "movies", "data": {"catalog": catalog}})
        return monitor(Selection(log), setup, Path(name, "out")).verdicts


def _rows() -> Iterator[list[object]]:
    cases: list[tuple[str, str | None, float]] = [
        ("sound: each slip in 1%", None, 0.01),
        ("at the tolerance: each slip in 5%", None, 0.05),
        *((f"`{fault}`", fault, 0.01) for fault in logs.FAULTS),
    ]
    for name, fault, noise in cases:
        runs = [verdicts(logs.week(fault, seed, 2000, 1000, noise)) for seed in range(_SEEDS)]
        counts = {check: Counter(run[check] for run in runs) for check in logs.FAULTS.values()}
        yield [name, *(f"{own['fail']} / {own['pass']}" for own in counts.values())]


def main() -> None:
    checks = (check.partition(".")[2] for check in logs.FAULTS.values())
    publish(PAGE, "verdicts", [f"Fails / passes, of {_SEEDS}", *checks], _rows())


if __name__ == "__main__":
    main()
