"""Recommenders for groups, which follow one strategy and claim one."""

from simulation.trial import Trial

TRIALS: dict[str, Trial] = {}
