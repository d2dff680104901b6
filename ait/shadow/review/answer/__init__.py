"""Getting a model's answer, and reading the concerns in it."""
