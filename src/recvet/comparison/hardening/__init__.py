"""Choosing guards on some subjects, and confirming the choice on others."""
