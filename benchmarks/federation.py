"""Central, federated and local training, and privacy: `python -m benchmarks.federation FOLDER`.

FOLDER is as in benchmarks/datasets.py. It needs the `train` extra.
"""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from benchmarks.datasets import movielens
from benchmarks.tables import publish
from benchmarks.trials import Bench, fitted
from recvet import Dataset
from recvet.config.loading import Setup, load_setup
from recvet.recommenders.inventory import Inventory
from recvet.training.terminal import progress
from recvet.training.testing import Exam, gain
from recvet.training.trainer import Training

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
COHORTS = {"1996": 2000, "2001": 2007, "2008": 2014, "2015": 9999}
"""Each client has the users who began from the year that is its name, until the year given."""

_BATCH, _LOCAL_STEPS, _ROUNDS, _ROUNDS_GIVEN_UP = 8, 5, 8, 2
_CLIENTS = {
    "clients": "cohort",
    "names": list(COHORTS),
    "local_steps": _LOCAL_STEPS,
    "server_rate": 2,
}
_WITH_PRIVATE = {
    **_CLIENTS,
    "rounds": _ROUNDS - _ROUNDS_GIVEN_UP,
    "private_steps": _ROUNDS_GIVEN_UP * _LOCAL_STEPS,
}
# Of 610 users, this draws as many in a step as the clients' batches hold.
_PRIVACY = {"delta": 1e-5, "sample_rate": 0.0525}

WAYS: dict[str, dict[str, Any]] = {
    "Central": {"steps": len(COHORTS) * _ROUNDS * _LOCAL_STEPS},
    "Local only": {
        "federation": {**_CLIENTS, "rounds": 0, "private_steps": _ROUNDS * _LOCAL_STEPS}
    },
    "Federated": {"federation": {**_CLIENTS, "rounds": _ROUNDS, "private_steps": 0}},
    "Federated, with private parts": {"federation": _WITH_PRIVATE},
}
NOISY = {
    f"epsilon {epsilon}": {
        "federation": {**_WITH_PRIVATE, "privacy": {**_PRIVACY, "epsilon": epsilon}}
    }
    for epsilon in (8, 2)
}

Result = Mapping[str, Any]
"""Its `ndcgs`, one for each user; those of the `shared` weights alone; and the `federated` outcome."""


def with_cohorts(data: Dataset) -> Dataset:
    """MovieLens has no regions. Those who began in other years have watched other films."""
    assert data.interactions is not None
    began = pl.from_epoch(pl.col("timestamp").min().cast(pl.Int64)).dt.year()
    years = data.interactions.group_by("user").agg(year=began).sort("user")
    places = np.searchsorted(list(COHORTS.values()), years["year"].to_numpy())
    return replace(data, users=years.select("user", cohort=pl.Series(list(COHORTS)).gather(places)))


def setup_for(way: Mapping[str, Any]) -> Setup:
    return load_setup({"domain": "movies", "train": {"model": MODEL, "batch": _BATCH, **way}})


def ndcgs(exam: Exam, answer: Any) -> Any:
    return exam.marks(answer, exam.subjects(10**6)).ndcg


def popular(data: Dataset) -> Result:
    setup = setup_for({})
    exam = Exam(setup, data)
    ranker = fitted("popular", Inventory.of(exam.training, setup.pack))
    return {"ndcgs": ndcgs(exam, lambda request: asyncio.run(ranker(request)))}


def untuned(data: Dataset) -> Result:
    training = Training(setup_for({}), data)
    return {"ndcgs": ndcgs(training.exam, training.before.answer)}


def trained(data: Dataset, name: str, way: Mapping[str, Any]) -> Result:
    training = Training(setup_for(way), data)
    with TemporaryDirectory() as folder, progress(name) as on_step:
        model = training.run(Path(folder, "model"), on_step)
    result = {"ndcgs": ndcgs(training.exam, model.answer)}
    if (outcome := model.bundle.manifest.federated) and outcome.up:
        result["federated"] = outcome.model_dump()
        if model.bundle.private:
            shared = model.with_bundle(model.bundle.with_private({}))
            result["shared"] = ndcgs(training.exam, shared.answer)
    return result


def ways(results: Mapping[str, Result]) -> Iterator[list[str]]:
    for name in ("`popular`", "Untuned", *WAYS):
        own, outcome = results[name]["ndcgs"], results[name].get("federated")
        rivals = ("Untuned", "`popular`", "Central")
        leads = ("" if each == name else _lead(own, results[each]["ndcgs"]) for each in rivals)
        sizes = f"{outcome['down'][0]:,} + {outcome['up'][0]:,}" if outcome else ""
        yield [name, f"{np.mean(own):.3f}", *leads, sizes]


def privacies(results: Mapping[str, Result]) -> Iterator[list[str]]:
    for name in ("Federated, with private parts", *NOISY):
        own, spent = results[name], results[name]["federated"]["spending"]
        yield [
            *((f"{spent['epsilon']:.2f}", f"{spent['noise']:.2f}") if spent else ("∞", "")),
            f"{np.mean(own['shared']):.3f}",
            _lead(own["shared"], results["Untuned"]["ndcgs"]),
            f"{np.mean(own['ndcgs']):.3f}",
            _lead(own["ndcgs"], results["Local only"]["ndcgs"]),
        ]


def main() -> None:
    bench = Bench(__doc__)
    data = with_cohorts(movielens(bench.folder))
    measures = {"`popular`": partial(popular, data), "Untuned": partial(untuned, data)}
    measures |= {name: partial(trained, data, name, way) for name, way in (WAYS | NOISY).items()}
    results = {name: bench.kept(name.strip("`"), measure) for name, measure in measures.items()}
    print(f"{len(results['Untuned']['ndcgs'])} users were tested.")
    rivals = ["Against untuned", "Against `popular`", "Against central"]
    publish(
        "federation.md", "ways", ["", "nDCG@10", *rivals, "Bytes a round, down + up"], ways(results)
    )
    header = [
        "ε",
        "Noise",
        "Shared alone",
        "Against untuned",
        "With private parts",
        "Against local only",
    ]
    publish("federation.md", "privacy", header, privacies(results))


def _lead(own: Any, other: Any) -> str:
    return str(gain(np.array(other), np.array(own)))


if __name__ == "__main__":
    main()
