"""Three ways from a backbone's states to items. None can name what the catalog lacks."""
