"""`exposure`: lists are moved toward shares for the long tail, creators and categories."""
