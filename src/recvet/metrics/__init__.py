"""Formulas. Pure functions that know nothing of checks or verdicts."""
