"""How soon `recvet --help` answers."""

import re
import subprocess
import sys

from benchmarks.speed.processes import PAGE, RECVET, Bench, measured, median
from benchmarks.tables import publish

_ROUNDS = 31
_HEAVY = {"rich", "numpy", "polars"}


def run(_: Bench) -> None:
    rounds = [
        (measured(sys.executable, "-c", "pass"), measured(RECVET, "--help")) for _ in range(_ROUNDS)
    ]
    bare, ours = (median(runs).seconds for runs in zip(*rounds, strict=True))
    command = [sys.executable, "-X", "importtime", str(RECVET), "--help"]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    heavy = _HEAVY & set(re.findall(r"\| +(\w+)", trace))
    header = "`python -c pass`", "`recvet --help`", "Ratio", "Of Rich, NumPy and polars it imports"
    row = f"{bare:.3f} s", f"{ours:.3f} s", f"{ours / bare:.1f}×", ", ".join(heavy) or "none"
    publish(PAGE, "start", header, [row])
