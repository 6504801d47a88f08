from simulation.trial import Trial

TRIALS: dict[str, Trial] = {}
