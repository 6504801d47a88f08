"""Recommenders that explain themselves, truly and falsely."""
