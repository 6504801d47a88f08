"""The built-in recommenders: one file for each, found by its `name`."""
