"""What was served: the log, and experiments on it."""
