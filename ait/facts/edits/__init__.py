"""Changes to files, by an edit tool or by a shell command."""
