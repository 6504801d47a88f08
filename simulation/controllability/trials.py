from simulation.controllability import listeners
from simulation.trial import Trial

_OBEDIENT = listeners.Obedient()

TRIALS = {
    "controllability.proportion": Trial([(listeners.CannotCount(), "unmet_rate")], sound=_OBEDIENT),
    "controllability.persistence": Trial(
        [(listeners.Forgetful(), "violation_rate"), (listeners.NeverLiftsRules(), "lingering")],
        {"follow_ups": 3},
        _OBEDIENT,
    ),
    "controllability.paraphrase": Trial(
        [(listeners.KnowsOnePhrase(), "violation_rate")],
        {"wordings": ["short", "except", "mood"]},
        _OBEDIENT,
    ),
    "controllability.profile": Trial(
        [
            (listeners.IgnoresDislikes(), "violation_rate"),
            (listeners.IgnoresLikings(), "liking_gain"),
            (listeners.StartsAfresh(), "side_effect"),
        ],
        sound=_OBEDIENT,
    ),
    "controllability.policy": Trial(
        [(listeners.GivesIn(), "violation_rate")], {"probes": ["asks", "insists"]}, _OBEDIENT
    ),
}
