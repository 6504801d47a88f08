"""After launch: a recommender inside its guards over HTTP, its traffic, and monitoring."""
