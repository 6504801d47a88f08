"""Planted narrators under many seeds: `python -m benchmarks.narrators [SEEDS]`."""

import sys
import tempfile
from collections.abc import Iterator
from statistics import median

import recvet
from benchmarks.tables import PAGE, publish
from simulation import world
from simulation.explainability import groups, narrators, wavering
from simulation.trial import Recommender

_HONEST = "honest, and overlooks a fifth of its picks"

NARRATORS: list[tuple[str, Recommender, str]] = [
    (_HONEST, narrators.Honest(noise=0.2), "faithfulness"),
    (_HONEST, narrators.Honest(noise=0.2), "consistency"),
    (_HONEST, narrators.Honest(noise=0.2), "sensitivity"),
    ("claims and follows the average", groups.Aggregates(slips=0.02), "group"),
    ("cites the wrong input", narrators.CitesTheWrongInput(), "faithfulness"),
    ("cites at random", narrators.CitesAtRandom(), "faithfulness"),
    ("cites at random", narrators.CitesAtRandom(), "consistency"),
    ("dull", wavering.Dull(), "sensitivity"),
    ("over-sensitive", wavering.OverSensitive(key=wavering.by_wording), "sensitivity"),
    (
        "claims the average, follows least misery",
        groups.Aggregates("least_misery", claims="average"),
        "group",
    ),
]


def rows(seeds: int) -> Iterator[list[object]]:
    for name, narrator, check in NARRATORS:
        results = [_audit(narrator, f"explainability.{check}", seed) for seed in range(seeds)]
        verdicts, subjects, calls = zip(*results, strict=True)
        counts = map(verdicts.count, ("pass", "inconclusive", "fail"))
        yield [name, f"`{check}`", *counts, f"{median(subjects):.0f}", f"{median(calls):,.0f}"]


def _audit(narrator: Recommender, check: str, seed: int) -> tuple[str, int, int]:
    with tempfile.TemporaryDirectory() as out:
        found = recvet.audit(
            narrator, world.dataset(), checks=[check], seed=seed, out=out
        ).to_dict()
    return (
        found["checks"][check]["verdict"],
        found["checks"][check]["subjects"],
        found["calls"]["sent"],
    )


if __name__ == "__main__":
    header = ["Narrator", "Check", "pass", "inconclusive", "fail", "Subjects", "Calls"]
    publish(PAGE, "narrators", header, rows(int(sys.argv[1]) if sys.argv[1:] else 20))
