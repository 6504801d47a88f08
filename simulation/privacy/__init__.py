"""Recommenders for the privacy checks to pass and to fail."""
