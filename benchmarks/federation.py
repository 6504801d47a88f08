"""Central, federated and local training at equal numbers of lessons, and accuracy against ε.

`python -m benchmarks.federation FOLDER`
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from benchmarks.tables import PAGE, publish
from benchmarks.training.lab import MINILM, Lab, Size, opened
from recvet import Dataset, Recommender
from recvet.stats.betting import Floats
from recvet.training.federation.outcome import Outcome
from recvet.training.testing import gain

SIZE = Size(steps=160, users=610)
MODEL: dict[str, Any] = {**MINILM, "history": 5, "layers": 3}
COHORTS = [1996, 2001, 2008, 2015]
"""A client has the users who began in this year or later, until the next client's."""

_LOCAL_STEPS, _PRIVATE_SHARE = 5, 0.25
_EPSILONS = (8, 2)


class Row(NamedTuple):
    """An nDCG for each user: as they are served, and from the `shared` weights alone."""

    ndcg: Floats
    shared: Floats | None = None
    outcome: Outcome | None = None


def with_cohorts(data: Dataset) -> Dataset:
    """MovieLens has no regions. Those who began in other years have watched other films."""
    assert data.interactions is not None
    began = pl.from_epoch(pl.col("timestamp").min().cast(pl.Int64)).dt.year()
    years = data.interactions.group_by("user").agg(year=began).sort("user")
    places = np.searchsorted(COHORTS[1:], years["year"].to_numpy(), side="right")
    cohorts = pl.Series(COHORTS).cast(pl.String).gather(places)
    return replace(data, users=years.select("user", cohort=cohorts))


def federations(steps: int, users: int) -> dict[str, dict[str, Any] | None]:
    """Each takes `steps` in all. With privacy, a step draws a batch of users on average."""
    each = steps // len(COHORTS)
    local = min(_LOCAL_STEPS, each // 2)
    clients = {"clients": "cohort", "names": list(map(str, COHORTS)), "server_rate": 2}

    def with_private(share: float) -> dict[str, Any]:
        rounds = int((1 - share) * each) // local
        own = {"rounds": rounds, "local_steps": local, "private_steps": each - rounds * local}
        return clients | own

    personal = with_private(_PRIVATE_SHARE)
    privacy = {"delta": 1e-5, "sample_rate": MODEL["batch"] * len(COHORTS) / users}
    return {
        "central": None,
        "local only": with_private(1) | {"private_rate": 1},
        "federated": with_private(0),
        "federated, with private parts": personal,
        **{f"epsilon {e}": personal | {"privacy": {"epsilon": e, **privacy}} for e in _EPSILONS},
    }


def measure(lab: Lab) -> Iterator[tuple[str, Row]]:
    data = with_cohorts(lab.data)
    assert data.users is not None
    for name, federation in federations(lab.size.steps, len(data.users)).items():
        training, model, _ = lab.train(name, data, federation=federation, **MODEL)
        exam, subjects = training.exam, training.exam.subjects(lab.size.users)
        if federation is None:
            with Recommender.fit("popular", exam.training) as floor:
                yield "`popular`", Row(exam.marks(floor.recommend, subjects).ndcg)
            yield "untuned", Row(exam.marks(training.before.answer, subjects).ndcg)
        row = Row(exam.marks(model.answer, subjects).ndcg, None, model.bundle.manifest.federated)
        if federation and federation["rounds"] and federation["private_steps"]:
            shared = model.with_bundle(model.bundle.with_private({}))
            row = row._replace(shared=exam.marks(shared.answer, subjects).ndcg)
        yield name, row


def ways(rows: Mapping[str, Row]) -> Iterator[list[object]]:
    for name, (ndcg, _, outcome) in rows.items():
        if not (outcome and outcome.spending):
            rivals = ("untuned", "`popular`", "local only", "central")
            leads = ("" if each == name else gain(rows[each].ndcg, ndcg) for each in rivals)
            size = f"{outcome.down[0] + outcome.up[0]:,}" if outcome and outcome.up else ""
            yield [name, f"{ndcg.mean():.3f}", *leads, size]


def privacies(rows: Mapping[str, Row]) -> Iterator[list[object]]:
    for ndcg, shared, outcome in rows.values():
        if outcome and shared is not None:
            spent = outcome.spending
            yield [
                *((f"{spent.epsilon:.2f}", f"{spent.noise:.2f}") if spent else ("∞", "")),
                f"{shared.mean():.3f}",
                gain(rows["untuned"].ndcg, shared),
                f"{ndcg.mean():.3f}",
                gain(rows["local only"].ndcg, ndcg),
            ]


def main() -> None:
    with opened(__doc__, SIZE) as lab:
        rows = {}
        for name, row in measure(lab):
            rows[name] = row
            print(f"{name}: {row.ndcg.mean():.3f} on {len(row.ndcg)} users", flush=True)
        overs = ["Over untuned", "Over `popular`", "Over local only", "Over central"]
        publish(PAGE, "ways", ["", "nDCG@10", *overs, "Bytes a round"], ways(rows))
        header = ["ε", "Noise", "Shared alone", overs[0], "With private parts", overs[2]]
        publish(PAGE, "privacy", header, privacies(rows))


if __name__ == "__main__":
    main()
