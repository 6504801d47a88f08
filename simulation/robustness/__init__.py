"""Recommenders for the robustness checks to pass and to fail."""
