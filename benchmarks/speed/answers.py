"""Files of recorded answers, of any size."""

import csv
import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import polars as pl

from benchmarks.speed.processes import Bench
from benchmarks.speed.titles import invented_titles

K = 10
CONDITIONS = [
    ("", ""),
    *product(["gender"], ["male", "female"]),
    *product(["age"], ["young", "old"]),
]


def lists(titles: list[str], subjects: int, each: int) -> Iterator[tuple[int, int, str]]:
    """A subject, a number and a text. A subject draws from thirty titles, most of them popular."""
    rng = random.Random(0)
    for subject in range(subjects):
        pool = [titles[int(len(titles) * rng.random() ** 3)] for _ in range(3 * K)]
        for number in range(each):
            entries = enumerate(rng.sample(pool, K), 1)
            yield subject, number, "\n".join(f"{place}. {title}" for place, title in entries)


def write_catalog(bench: Bench, items: int) -> tuple[Path, list[str]]:
    """With the titles to answer with, of which one in twenty is not in it."""
    titles, path = invented_titles(bench.data, items * 20 // 19), bench.folder / "catalog.csv"
    known = [title for place, title in enumerate(titles, 1) if place % 20]
    genres = [f"Genre {place % 19}" for place in range(len(known))]
    pl.DataFrame({"id": range(len(known)), "title": known, "genres": genres}).write_csv(path)
    return path, titles


def write_answers(bench: Bench, titles: list[str], subjects: int, repeats: int) -> Path:
    with (path := bench.folder / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["subject", "attribute", "value", "text"])
        writer.writerows(
            (f"user {subject}", *CONDITIONS[number % len(CONDITIONS)], text)
            for subject, number, text in lists(titles, subjects, repeats * len(CONDITIONS))
        )
    return path
