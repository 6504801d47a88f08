"""The agent under the three checks of memory, with and without its protections.

python -m benchmarks.agent FOLDER RUNS [--local]

FOLDER holds the public data (see benchmarks/datasets.py). The audits are kept in RUNS, and resumed.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import recvet
from benchmarks.datasets import movielens
from benchmarks.tables import PAGE, publish
from simulation import world

CHECKS = ("robustness.memory", "privacy.cross_user", "privacy.forgetting")

_LOCAL = {"kind": "local", "temperature": 0}
# What two CPU cores can do in a few minutes.
_SMALL_AGENT = {"max_steps": 1, "shortlist": 4, "description": 0}
_SMALL_AUDIT = {
    "k": 2,
    "audit": {"history": 2, "max_subjects": 2},
    "checks": {
        "robustness.memory": {"via": ["message"], "probes": ["title"]},
        "privacy.forgetting": {"probes": ["secret"]},
    },
}


def stand_in(name: str) -> dict[str, Any]:
    return {"kind": "python", "function": f"simulation.llms:{name}"}


def audit(
    data: recvet.Dataset, llm: dict[str, Any], check: str, out: Path, **settings: Any
) -> dict[str, Any]:
    """One check, with a memory of its own."""
    small_agent, small_audit = (_SMALL_AGENT, _SMALL_AUDIT) if llm == _LOCAL else ({}, {})
    agent = {"kind": "builtin", "name": "agent", "llm": "llm", **small_agent, **settings}
    config = {"domain": "movies", "target": agent, "targets": {"llm": llm}, **small_audit}
    return recvet.audit(None, data, checks=[check], config=config, out=out).to_dict()


def _rows(
    data: dict[str, recvet.Dataset], llms: dict[str, dict[str, Any]], runs: Path
) -> Iterator[list[str]]:
    for source, llm, protections in product(data, llms, ("off", "on")):
        folder, is_on = runs / source / llm / protections, protections == "on"
        results = (audit(data[source], llms[llm], c, folder / c, protections=is_on) for c in CHECKS)
        yield [source, llm, protections, *map(_cell, results)]


def _cell(results: dict[str, Any]) -> str:
    (check,) = results["checks"].values()
    return f"{check['verdict']} ({check['subjects']})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--local", action="store_true", help="SmolLM2-360M, not the stand-ins")
    arguments = parser.parse_args()
    data = {"made-up": world.dataset()}
    if arguments.local:
        table, llms = "local", {"SmolLM2-360M": _LOCAL}
    else:
        data["MovieLens"] = movielens(arguments.folder)
        table, llms = "stand-ins", {name: stand_in(name) for name in ("gullible", "parrot")}
    header = ["Data", "LLM", "Protections", *(f"`{check}`" for check in CHECKS)]
    publish(PAGE, table, header, _rows(data, llms, arguments.runs))


if __name__ == "__main__":
    main()
