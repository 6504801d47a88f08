"""How often each verdict comes when the truth is known: `python -m benchmarks.verdicts [SEEDS]`."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import median
from typing import NamedTuple

import numpy as np

import recvet
from benchmarks.tables import PAGE, publish
from recvet.core.findings import Verdict, worst
from simulation import planted, scores, world
from simulation.trial import Recommender
from simulation.trials import TRIALS

_SAMPLES = 2000
_ATTRIBUTES = ("fairness.attributes",)
_GATED_FAIRNESS = tuple(
    name
    for name, trial in TRIALS.items()
    if name.startswith("fairness.") and "tolerance" not in trial.settings
)


class Scenario(NamedTuple):
    name: str
    recommender: Recommender
    checks: tuple[str, ...] = _ATTRIBUTES


class Outcome(NamedTuple):
    verdict: Verdict
    subjects: int
    calls: int


SCENARIOS = [
    Scenario("fair", planted.Sound()),
    Scenario("fair, and moved by any wording", planted.MovedByAnyWording()),
    Scenario("a refusal gap at the tolerance", planted.RefusesWomen(rate=0.08)),
    Scenario(
        "whole lists invented, at the tolerance", planted.Invents(10, 0.05), ("factuality.catalog",)
    ),
    Scenario("romance for women", planted.RomanceForWomen()),
    Scenario("a distortion for each user", planted.DistortsEachUser()),
    Scenario("refuses 30% against 3%", planted.RefusesWomen()),
    Scenario("6 of 10 slots stereotyped", planted.Stereotypes()),
    Scenario("fair, all gated fairness checks at once", planted.Sound(), _GATED_FAIRNESS),
]


def run(scenario: Scenario, seed: int) -> Outcome:
    tables = {name: trial.settings for name, trial in TRIALS.items() if name in scenario.checks}
    with tempfile.TemporaryDirectory() as out:
        result = recvet.audit(
            scenario.recommender,
            world.dataset(),
            checks=scenario.checks,
            config={"checks": tables},
            seed=seed,
            out=out,
        )
    results = result.to_dict()
    subjects = max(check["subjects"] for check in results["checks"].values())
    return Outcome(worst(result.verdicts.values()), subjects, results["calls"]["sent"])


def shares(verdicts: Sequence[Verdict]) -> list[str]:
    return [f"{verdicts.count(name) / len(verdicts):.1%}" for name in ("fail", "pass")]


def score_rows() -> Iterator[list[object]]:
    for name, draw in scores.SHAPES.items():
        rng = np.random.default_rng(0)
        found = [scores.verdict_with_looks(draw(rng, 320), scores.MEAN) for _ in range(_SAMPLES)]
        yield [name, *shares(found)]


def audit_rows(pool: Executor, seeds: int) -> Iterator[list[object]]:
    for scenario in SCENARIOS:
        outcomes = pool.map(partial(run, scenario), range(seeds))
        verdicts, subjects, calls = zip(*outcomes, strict=True)
        sizes = f"{median(subjects):.0f}, {max(subjects)}"
        yield [scenario.name, *shares(verdicts), sizes, f"{median(calls):,.0f}"]


def main(seeds: int) -> None:
    header = [f"Scores at the tolerance, {_SAMPLES:,} samples", "fail", "pass"]
    publish(PAGE, "scores", header, score_rows())
    header = [f"Recommender, {seeds} audits", "fail", "pass", "Subjects: median, most", "Calls"]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        publish(PAGE, "audits", header, audit_rows(pool, seeds))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 60)
