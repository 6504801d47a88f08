"""`confidence`: chances that can be believed, and no item whose chance is too low."""
