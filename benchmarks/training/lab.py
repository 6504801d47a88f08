"""What the experiments share. Each takes a FOLDER as in benchmarks/datasets.py."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import polars as pl

from benchmarks.datasets import movielens
from recvet import Dataset
from recvet.config.loading import Setup, load_setup
from recvet.data.catalog import Catalog
from recvet.training.model import TrainedModel
from recvet.training.terminal import progress
from recvet.training.trainer import Training

_T = TypeVar("_T")

MINILM: dict[str, Any] = {"model": "sentence-transformers/all-MiniLM-L6-v2", "batch": 8}
SMOLLM: dict[str, Any] = {"model": "HuggingFaceTB/SmolLM2-135M-Instruct", "layers": 8}


class Size(NamedTuple):
    """The tests run each experiment at a size of their own."""

    steps: int
    users: int
    films: int | None = 1000


class Trained(NamedTuple):
    training: Training
    model: TrainedModel
    seconds: float


@dataclass(frozen=True)
class Lab:
    data: Dataset
    folder: Path
    size: Size

    def setup(self, **train: Any) -> Setup:
        return load_setup({"domain": "movies", "train": {"steps": self.size.steps, **train}})

    def train(self, name: str, data: Dataset | None = None, **settings: Any) -> Trained:
        training = Training(self.setup(**settings), data or self.data)
        with progress(name) as on_step:
            return Trained(training, *timed(lambda: training.run(self.folder / name, on_step)))

    def write_lines(self, name: str, rows: Iterable[object]) -> str:
        (path := self.folder / name).write_text("\n".join(map(json.dumps, rows)), "utf-8")
        return str(path)


def timed(work: Callable[[], _T]) -> tuple[_T, float]:
    """In CPU seconds, which depend less on what else the machine does."""
    started = time.process_time()
    return work(), time.process_time() - started


def most_rated(data: Dataset, films: int | None) -> Dataset:
    """A small model gets through too few lessons to meet all of a large catalog."""
    catalog = data.ranked_catalog()
    if films is None or catalog is None or data.interactions is None:
        return data
    frame = catalog.frame.top_k(films, by=["popularity", "id"]).sort("id")
    return Dataset(
        Catalog(frame), data.interactions.filter(pl.col("item").is_in(frame["id"].implode()))
    )


@contextmanager
def opened(description: str | None, size: Size) -> Iterator[Lab]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--work", type=Path, help="keep the models here, and reuse them")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (work := arguments.work or Path(scratch)).mkdir(parents=True, exist_ok=True)
        yield Lab(most_rated(movielens(arguments.folder), size.films), work, size)
    print(f"{time.process_time() / 60:.1f} CPU minutes", file=sys.stderr)
