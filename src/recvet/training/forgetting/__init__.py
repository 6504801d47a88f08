"""Removing users from a trained recommender, and from all that is stored of them."""
