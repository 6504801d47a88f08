"""Narrators whose reasons change too much, or too little."""

from simulation.trial import Trial

TRIALS: dict[str, Trial] = {}
