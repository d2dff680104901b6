"""Talking to a tmux server: calls with a deadline, its clients, and the user's actions on panes."""
