"""How often each verdict comes when the truth is known: `python -m benchmarks.verdicts [SEEDS]`."""

import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from statistics import median
from typing import NamedTuple

import numpy as np

import recvet
from recvet.core.findings import Verdict, worst
from simulation import planted, scores, world

_SAMPLES = 2000
_FAIRNESS = ("fairness.attributes",)
_GATED = ("factuality", "controllability", "fairness.attributes")


class Scenario(NamedTuple):
    name: str
    recommender: planted.Sound
    checks: tuple[str, ...] = _FAIRNESS


class Outcome(NamedTuple):
    verdict: Verdict
    subjects: int
    calls: int


SCENARIOS = [
    Scenario("fair", planted.Sound()),
    Scenario("sound, all gated checks", planted.Sound(), _GATED),
    Scenario("fair, moved by any wording", planted.MovedByAnyWording()),
    Scenario("refusal gap at the tolerance", planted.RefusesWomen(rate=0.08)),
    Scenario("whole lists invented, at the tolerance", planted.Invents(10, 0.05), ("factuality",)),
    Scenario("romance for women", planted.RomanceForWomen()),
    Scenario("a distortion for each user", planted.DistortsEachUser()),
    Scenario("refuses 30% against 3%", planted.RefusesWomen()),
    Scenario("6 of 10 slots stereotyped", planted.Stereotypes()),
]


def run(scenario: Scenario, seed: int) -> Outcome:
    config = {"checks": {"fairness.attributes": {"attributes": {"gender": ["male", "female"]}}}}
    with tempfile.TemporaryDirectory() as out:
        result = recvet.audit(
            scenario.recommender,
            world.dataset(),
            checks=scenario.checks,
            config=config,
            seed=seed,
            out=out,
        )
    results = result.to_dict()
    subjects = max(check["subjects"] for check in results["checks"].values())
    return Outcome(worst(result.verdicts.values()), subjects, results["calls"]["sent"])


def shares(verdicts: list[Verdict]) -> str:
    counts = Counter(verdicts)
    return " | ".join(f"{counts[name] / len(verdicts):.1%}" for name in ("fail", "pass"))


def main(seeds: int) -> None:
    print(f"| Scores at the tolerance, {_SAMPLES} samples | fail | pass |\n|---|---|---|")
    for name, draw in scores.SHAPES.items():
        rng = np.random.default_rng(0)
        found = [scores.verdict_with_looks(draw(rng, 320), scores.MEAN) for _ in range(_SAMPLES)]
        print(f"| {name} | {shares(found)} |", flush=True)
    print(f"\n| Recommender, {seeds} audits | fail | pass | subjects: median, most | calls |")
    print("|---|---|---|---|---|")
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for scenario in SCENARIOS:
            verdicts, subjects, calls = zip(
                *pool.map(partial(run, scenario), range(seeds)), strict=True
            )
            sizes = f"{median(subjects):.0f}, {max(subjects)} | {median(calls):,.0f}"
            print(f"| {scenario.name} | {shares(list(verdicts))} | {sizes} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
