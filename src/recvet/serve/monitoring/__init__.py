"""Passive checks over a log of live traffic."""
