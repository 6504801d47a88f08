"""Whether what an explanation cites is what led to the pick."""
