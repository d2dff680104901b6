"""What an agent did, read from its events: commands, runs and their results, edits and git acts."""
