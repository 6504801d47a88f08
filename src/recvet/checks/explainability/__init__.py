"""Whether the reasons that a recommender gives are true."""
