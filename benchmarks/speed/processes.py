"""Running a command, and asking the system what it used."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

RECVET = Path(sys.executable).with_name("recvet")
PAGE = "speed.md"

_FOLDERS = count()
_METER = sys.executable, "-IS", Path(__file__).with_name("meter.py")


class Used(NamedTuple):
    cpu: float
    seconds: float
    gigabytes: float
    printed: str


class Bench(NamedTuple):
    """`peers` is the Python that has them, and `folder` an empty one to work in."""

    data: Path
    peers: Path
    folder: Path

    def recvet(self, *arguments: object) -> tuple[Used, dict[str, Any]]:
        """With the results, of a run in a new folder."""
        out = self.folder / f"run{next(_FOLDERS)}"
        used = measured(RECVET, *arguments, "--out", out)
        return used, json.loads(next(out.rglob("results.json")).read_text("utf-8"))

    def peer(self, name: str, *arguments: object) -> Used:
        return measured(self.peers, "-P", Path(__file__).parent / "peers" / name, *arguments)


def measured(*command: object) -> Used:
    # An installed package is compiled once, and so should ours be.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    words = list(map(str, command))
    done = subprocess.run(
        [*_METER, *words], stdout=subprocess.PIPE, text=True, env=environment, check=False
    )
    printed, _, figures = done.stdout.rpartition("\n")
    # 1 says that a check failed.
    if done.returncode not in ((0, 1) if command[0] == RECVET else (0,)):
        raise SystemExit(f"{' '.join(words)} ended with {done.returncode}:\n{printed}")
    cpu, seconds, peak = map(float, figures.split())
    return Used(cpu, seconds, peak / 1e9, printed)


def median(runs: Iterable[Used]) -> Used:
    ordered = sorted(runs, key=attrgetter("seconds"))
    return ordered[len(ordered) // 2]
