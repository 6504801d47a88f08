"""What `embedding` and `hybrid` know of items and requests from their text."""
