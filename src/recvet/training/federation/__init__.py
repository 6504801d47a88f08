"""Training on clients that share weights and no data. All of them run in this one process."""
