"""Narrators whose reasons are the real ones, or are not."""

from simulation.trial import Trial

TRIALS: dict[str, Trial] = {}
