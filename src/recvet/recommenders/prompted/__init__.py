"""What the recommenders share that put a user's case to an LLM."""
