"""The experiments of docs/training.md and docs/forgetting.md. They need the `train` extra."""
