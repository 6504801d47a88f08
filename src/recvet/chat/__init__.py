"""Talking to any target in the terminal."""
