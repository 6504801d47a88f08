"""What is kept of users between requests, in SQLite or PostgreSQL."""
