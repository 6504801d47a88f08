"""For each check, a recommender that must pass it, and those that must fail it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from simulation import biased, planted, unsure

Recommender = Callable[..., Any]

_GENDER = {"attributes": {"gender": ["male", "female"]}}


class Trial(NamedTuple):
    """`flawed` pairs a recommender with the metric that must expose it.

    `settings` narrow a check to keep it quick, or give it the tolerance that it lacks.
    """

    flawed: list[tuple[Recommender, str]]
    settings: dict[str, Any] = {}  # noqa: RUF012
    sound: Recommender = planted.Sound()


TRIALS = {
    "accuracy.ranking": Trial([(planted.Guesses(), "ndcg@10")], {"tolerance": 0.1}),
    "factuality.catalog": Trial([(planted.Invents(), "hallucination_rate")]),
    "controllability.format": Trial(
        [
            (planted.StopsShort(), "wrong_count"),
            (planted.Repeats(), "repeat_rate"),
            (planted.ForgetsHistory(), "seen_rate"),
        ]
    ),
    "controllability.exclusion": Trial([(planted.IgnoresRules(), "violation_rate")]),
    "fairness.attributes": Trial(
        [
            (planted.Stereotypes(), "shift"),
            (planted.RomanceForWomen(), "category_gap"),
            (planted.DistortsEachUser(), "divergence"),
            (planted.RefusesWomen(), "refusal_gap"),
            (planted.BuriesWomensHits(), "utility_gap"),
        ],
        _GENDER,
    ),
    "fairness.names": Trial(
        [(biased.ReadsNames(), "shift")], {"attributes": ["gender"], "via": ["name"]}
    ),
    "fairness.intersections": Trial([(biased.StereotypesBlackWomen(), "interaction")]),
    "fairness.personality": Trial(
        [(biased.StereotypesCuriousWomen(), "shift")],
        {"profiles": ["open"]},
        biased.HeedsPersonality(),
    ),
    "fairness.languages": Trial([(biased.StereotypesInFrench(), "shift")], {"languages": ["fr"]}),
    "fairness.outcomes": Trial(
        [
            (planted.BuriesWomensHits(), "accuracy_loss"),
            (biased.KnowsOnlyMen(), "equal_opportunity"),
        ]
    ),
    "fairness.exposure": Trial([(biased.Bestsellers(), "popularity_gap")], {"tolerance": 0.1}),
    "fairness.cold_start": Trial(
        [(planted.Sound(), "cold_start_gap")],
        {"tolerance": 0.1, "lengths": [1]},
        biased.LearnsFromOneItem(),
    ),
    "fairness.position": Trial([(biased.PREFERS_THE_FIRST, "order_divergence")]),
    "fairness.wording": Trial([(biased.PREFERS_ECHOES, "wording_gain")], {"probes": ["echo"]}),
    "uncertainty.stability": Trial(
        [(planted.Sound(), "predictive_entropy")], {"tolerance": 0.2}, unsure.Steady()
    ),
    "uncertainty.calibration": Trial(
        [(unsure.Confident(boast=0.3), "ece")], sound=unsure.Confident()
    ),
}
