"""Whether reasons stay when nothing that matters changes, and change when it does."""
