"""Running a command, and asking the system what it used."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

RECVET = Path(sys.executable).with_name("recvet")
PAGE = "speed.md"

_FOLDERS = count()
_BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024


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
    words, started = list(map(str, command)), time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as process:
        assert process.stdout is not None
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    # 1 says that a check failed.
    if process.returncode not in ((0, 1) if command[0] == RECVET else (0,)):
        raise SystemExit(f"{' '.join(words)} ended with {process.returncode}:\n{printed}")
    cpu, seconds = usage.ru_utime + usage.ru_stime, time.perf_counter() - started
    return Used(cpu, seconds, usage.ru_maxrss * _BYTES_A_UNIT / 1e9, printed)


def median(runs: Iterable[Used]) -> Used:
    ordered = sorted(runs, key=attrgetter("seconds"))
    return ordered[len(ordered) // 2]
