"""The optional hooks in an agent's own settings."""
