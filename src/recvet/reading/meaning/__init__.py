"""What texts mean, as far as the installed models can tell."""
