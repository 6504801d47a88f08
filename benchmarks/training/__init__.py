"""Experiments in fine-tuning and forgetting. They need the `train` extra."""
