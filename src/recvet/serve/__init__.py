"""`recvet serve`: a recommender inside its guards, over HTTP."""
