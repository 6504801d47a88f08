"""Fake users, as an attacker would add them to the training data."""
