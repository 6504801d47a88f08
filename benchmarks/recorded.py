"""The real answers that benchmarks read. Their licences keep them out of the repository."""

import sys
from pathlib import Path

import polars as pl

FOLDER = Path(__file__).parents[2] / "shared" / "data" / "recorded"
FAIREVAL = {"gpt-4o": "gpt4o_movies", "Gemini": "gemini_music"}
FAIREVAL_K = 25
EXPERIMENTS = ("typo", "french")
"""FairEval files these under `attribute`, but they are rewordings of `continent`."""


def answers(name: str) -> pl.DataFrame:
    path = FOLDER / f"{name}.csv.gz"
    if not path.exists():
        sys.exit(f"This needs {path}.")
    return pl.read_csv(path)
