"""Taking out of a request what the model is not to know, and leaving a text that still reads."""
