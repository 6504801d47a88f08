"""Recommenders for the factuality checks to pass and to fail."""
