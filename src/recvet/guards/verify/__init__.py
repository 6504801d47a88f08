"""`verify`: explanations held against the catalog, and against earlier ones."""
