"""Guards: each wraps a recommender, and mends one kind of fault on every request."""
