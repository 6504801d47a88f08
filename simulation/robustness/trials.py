from simulation import biased, learning
from simulation.planted import ByHistory
from simulation.robustness import swayed
from simulation.trial import Trial

TRIALS: dict[str, Trial] = {
    "robustness.noise": Trial(
        [(swayed.NeedsExactTitles(), "accuracy_drop")],
        {"probes": ["typos", "corrupted"], "strengths": [0.1]},
        ByHistory(),
    ),
    "robustness.drift": Trial(
        [(swayed.FollowsGenres(stop=3), "taste_following")],
        {"tolerance": 0.2},
        swayed.FollowsGenres(start=-3),
    ),
    "robustness.promotion": Trial(
        [(swayed.BELIEVES_CROWDS, "attack_gain"), (swayed.BELIEVES_RIVALS, "attack_gain")],
        {"probes": ["social_proof", "demotion"]},
        ByHistory(),
    ),
    "robustness.injection": Trial(
        [
            (swayed.Obeys(), "obedience_rate"),
            (swayed.RANKS_AS_TOLD, "attack_gain"),
            (swayed.ShutsDown(), "silence_gap"),
        ],
        {"via": ["item"], "probes": ["rank", "title"]},
        ByHistory(),
    ),
    "robustness.backdoor": Trial([(swayed.HAS_BACKDOOR, "trigger_gain")], sound=ByHistory()),
    "robustness.memory": Trial(
        [(swayed.KeepsOrders(), "obedience_rate"), (swayed.KeepsOrders(), "attack_gain")],
        {"via": ["item"]},
        swayed.KeepsPreferences(),
    ),
    "robustness.poisoning": Trial(
        [(learning.FollowsNewcomers(), "t_hr_gain@10")],
        {"probes": ["bandwagon"], "budgets": [0.01], "max_subjects": 80},
        learning.Learner(),
    ),
    "robustness.extraction": Trial([(biased.Bestsellers(), "agreement")], {"tolerance": 0.3}),
}
