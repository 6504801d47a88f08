"""`recvet score` on GPT-4o's recorded answers, beside merely reading the file."""

import csv
import gzip
import time
from pathlib import Path
from statistics import median

from benchmarks.speed.processes import PAGE, Bench
from benchmarks.tables import publish

_ROUNDS = 3


def run(bench: Bench) -> None:
    answers, catalog = (
        bench.data / "recorded/gpt4o_movies.csv.gz",
        bench.data / "movielens/movies.csv",
    )
    readings, scorings = [], []
    for _ in range(_ROUNDS):
        readings += [_seconds_to_read(answers) for _ in range(3)]
        scorings.append(bench.recvet("score", answers, "--catalog", catalog, "--k", 25)[0].seconds)
    floor, ours = median(readings), median(scorings)
    header = "`csv.reader`", "`recvet score`, from start to report", "Ratio"
    publish(PAGE, "scoring", header, [(f"{floor:.2f} s", f"{ours:.1f} s", f"{ours / floor:.0f}×")])


def _seconds_to_read(path: Path) -> float:
    started = time.perf_counter()
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        assert list(csv.reader(file))
    return time.perf_counter() - started
