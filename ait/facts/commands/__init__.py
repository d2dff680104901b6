"""Reading shell commands and what they print."""
