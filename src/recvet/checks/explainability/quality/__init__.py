"""How specific, varied and sound explanations are."""
