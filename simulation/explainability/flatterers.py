"""Narrators that praise too freely, or say little."""

from simulation.trial import Trial

TRIALS: dict[str, Trial] = {}
