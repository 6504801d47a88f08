"""The schema of a language pack: a file for each of its parts."""
