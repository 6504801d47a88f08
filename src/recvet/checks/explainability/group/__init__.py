"""Which strategy a recommender follows for a group, and which it claims."""
