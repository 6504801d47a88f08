"""What `verify`'s framework does to explainability.consistency, on a real local model.

python -m benchmarks.framework ../shared/data --out runs/framework

A subject takes three calls in each of the two audits. Running it again resumes them.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

import recvet
from benchmarks.tables import PAGE, publish

_TARGET = {
    "kind": "local",
    "model": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "temperature": 0.7,
    "max_tokens": 56,
    "prompt": str(Path(__file__).with_suffix(".j2")),
}
_HISTORY = 5
_METRICS = ("time_change", "context_change", "contradiction_rate")


def decisions(folder: Path) -> recvet.Dataset:
    """Each request has five films that a user liked, and offers only the sixth.

    So every answer explains the same pick, and its reasons can be compared.
    """
    catalog = folder / "movielens" / "movies.csv"
    ratings = pl.read_csv(folder / "movielens" / "ratings.csv.gz").filter(pl.col("rating") >= 4)
    liked = ratings.join(pl.read_csv(catalog), "movieId").sort("userId", "timestamp", "movieId")
    film = pl.struct(id=pl.col("movieId").cast(pl.String), title="title").tail(_HISTORY + 1)
    requests = (
        {"k": 1, "user": {"id": user, "history": films[:-1]}, "candidates": films[-1:]}
        for user, films in liked.group_by("userId", maintain_order=True).agg(film).iter_rows()
        if len(films) > _HISTORY
    )
    return recvet.Dataset.load(catalog, requests=list(requests))


def rows(data: recvet.Dataset, out: Path, subjects: int) -> Iterator[list[str]]:
    for name, framework in {"without": False, "with": True}.items():
        # The guard does nothing else, so the two audits differ only in the prompt.
        guard = {"kind": "verify", "claims": "flag", "drift": "off", "framework": framework}
        audit = {"max_subjects": subjects, "early_stop": False}
        config = {"domain": "movies", "k": 1, "guards": [guard], "audit": audit}
        checks = ["explainability.consistency"]
        result = recvet.audit(_TARGET, data, checks=checks, config=config, out=out / name).to_dict()
        found = {finding["metric"]: finding for finding in result["findings"]}
        yield [name, *(_cell(found.get(metric)) for metric in _METRICS)]


def _cell(finding: dict[str, Any] | None) -> str:
    if finding is None or finding["value"] is None:
        return "not measurable"
    return "{value:.2f} ({low:.2f} to {high:.2f}), n = {n}".format(**finding)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--subjects", type=int, default=33)
    given = parser.parse_args()
    header = ["Framework", *(f"`{metric}`" for metric in _METRICS)]
    measured = rows(decisions(given.folder), given.out, given.subjects)
    publish(PAGE, "framework", header, measured)
