"""`python -m benchmarks.speed DATA [NAME ...]`, on a machine with nothing else to do.

DATA holds movielens/, goodbooks/ and recorded/. `make speed` installs the peers, and runs them all.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import calls, cluster, growth, linking, published, scoring, start
from benchmarks.speed.processes import Bench

BENCHMARKS = {
    "start": start.run,
    "calls": calls.cpu,
    "throughput": calls.throughput,
    "published": published.run,
    "scoring": scoring.run,
    "linking": linking.run,
    "growth": growth.run,
    "cluster": cluster.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--peers", type=Path, default=Path(".venv-peers/bin/python"))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {min(unknown)!r}")
    for name in arguments.names or BENCHMARKS:
        with TemporaryDirectory() as folder:
            BENCHMARKS[name](Bench(arguments.data.resolve(), arguments.peers, Path(folder)))


main()
