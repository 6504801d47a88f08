"""`constraints`: hold the list to the user's rules and the platform's."""
