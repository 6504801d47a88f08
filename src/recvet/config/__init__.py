"""recvet.toml: its schema, and loading it with helpful errors."""
