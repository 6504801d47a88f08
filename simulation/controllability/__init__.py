"""Recommenders for the controllability checks to pass and to fail."""
