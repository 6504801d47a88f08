"""Studies with people: the site, and the analysis."""
