"""Keeping the agents of a tmux server and their states current, all the time or on demand."""
