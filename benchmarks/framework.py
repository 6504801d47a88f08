"""What `verify`'s framework does to explainability.consistency, on a real local model.

python -m benchmarks.framework ../shared/data --out runs/framework

A subject takes four calls in each of the two audits. Running it again resumes them.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import recvet
from benchmarks.datasets import movielens
from benchmarks.tables import publish

_TARGET = {
    "kind": "local",
    "model": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "temperature": 0.3,
    "max_tokens": 64,
    "prompt": str(Path(__file__).with_suffix(".j2")),
}
_METRICS = ("time_change", "context_change", "contradiction_rate")


def rows(data: recvet.Dataset, out: Path, subjects: int) -> Iterator[list[str]]:
    for name, framework in {"without": False, "with": True}.items():
        # The guard does nothing else, so the two audits differ only in the prompt.
        guard = {"kind": "verify", "claims": "flag", "drift": "off", "framework": framework}
        audit = {"max_subjects": subjects, "history": 5, "early_stop": False}
        config = {"domain": "movies", "k": 2, "guards": [guard], "audit": audit}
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
    parser.add_argument("--subjects", type=int, default=25)
    given = parser.parse_args()
    header = ["Framework", *(f"`{metric}`" for metric in _METRICS)]
    measured = rows(movielens(given.folder), given.out, given.subjects)
    publish("guards/text.md", "framework", header, measured)
