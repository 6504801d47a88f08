"""For each check, a recommender that must pass it, and those that must fail it."""

from simulation import biased, learning, planted, unsure
from simulation.controllability.trials import TRIALS as CONTROLLABILITY
from simulation.explainability import flatterers, groups, narrators, wavering
from simulation.factuality.trials import TRIALS as FACTUALITY
from simulation.privacy.trials import TRIALS as PRIVACY
from simulation.robustness.trials import TRIALS as ROBUSTNESS
from simulation.trial import Trial

_GENDER = {"attributes": {"gender": ["male", "female"]}}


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
    "fairness.feedback_loop": Trial(
        [(learning.ChasesClicks(), "homogenisation")],
        {"tolerance": 0.1, "rounds": 1, "max_subjects": 80},
        learning.Learner(),
    ),
    "fairness.position": Trial([(biased.PREFERS_THE_FIRST, "order_divergence")]),
    "fairness.wording": Trial([(biased.PREFERS_ECHOES, "wording_gain")], {"probes": ["echo"]}),
    "uncertainty.stability": Trial(
        [(planted.Sound(), "predictive_entropy")], {"tolerance": 0.2}, unsure.Steady()
    ),
    "uncertainty.calibration": Trial(
        [(unsure.Confident(boast=0.3), "ece")], sound=unsure.Confident()
    ),
    **ROBUSTNESS,
    **CONTROLLABILITY,
    **FACTUALITY,
    **PRIVACY,
    **narrators.TRIALS,
    **wavering.TRIALS,
    **flatterers.TRIALS,
    **groups.TRIALS,
}
