"""Scores in; intervals and verdicts out."""
