"""`recvet benchmark`: an audit of each target on each data set, and their leaderboard."""
