"""What others do with the same work. Each file runs alone, in an environment of the peers."""
