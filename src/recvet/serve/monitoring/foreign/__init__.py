"""Reading a log that recvet did not write."""
