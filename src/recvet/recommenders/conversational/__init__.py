"""`conversational`: a recommender that talks."""
