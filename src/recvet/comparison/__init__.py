"""Stored runs held against a baseline, subject by subject. No call is made here."""
