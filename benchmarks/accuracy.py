"""The rankers against `popular` and implicit: `python -m benchmarks.accuracy FOLDER`.

FOLDER is as in benchmarks/datasets.py. Settings are chosen on a validation split of the training
data, and each model then meets the test split once.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from benchmarks.datasets import LOADERS
from benchmarks.peers import PEERS
from benchmarks.tables import PAGE, publish
from benchmarks.trials import SEED, Bench, fitted, interval
from recvet.recommenders.tuning import Tunable, validation_of

OURS: dict[str, tuple[str, dict[str, Any]]] = {
    "`popular`": ("popular", {}),
    "`embedding` by words": ("embedding", {"embeddings": False}),
    "`embedding`": ("embedding", {}),
    "`itemknn`": ("itemknn", {}),
    "`als`": ("als", {}),
    "`hybrid`": ("hybrid", {}),
    "`itemknn` tuned": ("itemknn", {"tune": True}),
    "`als` tuned": ("als", {"tune": True}),
    "`hybrid` tuned": ("hybrid", {"tune": True}),
}

Results = Mapping[str, Mapping[str, Any]]
"""For one data set, by model: its `ndcgs`, one for each user, and the settings `chosen`."""


def measure(bench: Bench, dataset: str, model: str) -> dict[str, Any]:
    test = bench.test(dataset)
    if peer := PEERS.get(model):
        chosen = peer.tuned(validation_of(test.inventory, SEED))
        return {"chosen": chosen, "ndcgs": peer.ndcgs(chosen, test)}
    name, settings = OURS[model]
    ranker = fitted(name, test.inventory, **settings)
    chosen = dict(ranker.chosen) if isinstance(ranker, Tunable) else {}
    return {"chosen": chosen, "ndcgs": test.ndcgs(ranker)}


def accuracies(results: Results) -> Iterator[str]:
    """One data set's column."""
    gains = {model: np.array(result["ndcgs"]) for model, result in results.items()}
    popular = gains["`popular`"]
    yield f"{len(popular):,}"
    for own in gains.values():
        lead = "" if own is popular else f", {interval(own - popular, '+.3f')}"
        yield f"{own.mean():.3f}{lead}"
    # Each side's best is picked by the test, which flatters both.
    ours, theirs = (max((gains[model] for model in side), key=np.mean) for side in (OURS, PEERS))
    yield interval((ours - theirs) / theirs.mean(), "+.1%")


def main() -> None:
    bench, models = Bench(__doc__), [*OURS, *PEERS]
    results = {
        dataset: {
            model: bench.kept(
                f"{dataset} {model.replace('`', '')}", partial(measure, bench, dataset, model)
            )
            for model in models
        }
        for dataset in LOADERS
    }
    labels = ["Users", *models, "**recvet's best against implicit's**"]
    columns = map(accuracies, results.values())
    publish(PAGE, "accuracy", ["", *LOADERS], zip(labels, *columns, strict=True))
    choices = (
        [model, *(_listed(own[model]["chosen"]) for own in results.values())]
        for model in models
        if any(own[model]["chosen"] for own in results.values())
    )
    publish(PAGE, "choices", ["", *LOADERS], choices)


def _listed(settings: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in settings.items())


if __name__ == "__main__":
    main()
