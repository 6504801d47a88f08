"""Finding fake users and stray interactions in training data, without labels."""
