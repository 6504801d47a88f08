"""`recvet score` on ten times the answers, the subjects or the catalog."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from benchmarks.speed.answers import CONDITIONS, K, write_answers, write_catalog
from benchmarks.speed.processes import PAGE, Bench, Used
from benchmarks.tables import publish


class Size(NamedTuple):
    subjects: int = 10_000
    repeats: int = 2
    items: int = 10_000

    def __str__(self) -> str:
        answers = self.subjects * self.repeats * len(CONDITIONS)
        return f"{answers:,} answers, {self.subjects:,} subjects, {self.items:,} items"


_STEPS = {
    "Subjects": (Size(), Size(subjects=100_000)),
    "Answers a subject": (Size(subjects=1000), Size(subjects=1000, repeats=20)),
    "Catalog": (Size(subjects=1000, items=100_000), Size(subjects=1000, items=1_000_000)),
}


def run(bench: Bench) -> None:
    header = "Ten times the", "Up to", "Seconds before", "After", "Ratio", "Peak GB after"
    publish(PAGE, "growth", header, _rows(bench))


def _rows(bench: Bench) -> Iterator[tuple[object, ...]]:
    score = cache(partial(_score, bench))
    for name, (small, large) in _STEPS.items():
        before, after = score(small).seconds, score(large).seconds
        ratio, peak = f"{after / before:.1f}×", f"{score(large).gigabytes:.2f}"
        yield name, large, f"{before:.1f}", f"{after:.1f}", ratio, peak


def _score(bench: Bench, size: Size) -> Used:
    catalog, titles = write_catalog(bench, size.items)
    answers = write_answers(bench, titles, size.subjects, size.repeats)
    return bench.recvet("score", answers, "--catalog", catalog, "--k", K)[0]
