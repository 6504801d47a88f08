"""A folder per dimension, a file per check."""
