"""Language packs: every word that recvet says to a model or looks for in its answers."""
