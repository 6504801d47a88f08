"""Language packs, which hold every word that recvet says or looks for, and small models."""
