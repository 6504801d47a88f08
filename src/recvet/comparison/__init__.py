"""Several runs side by side. A comparison of stored runs, at this level, makes no call."""
