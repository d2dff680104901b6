"""The panes of a tmux server, and which of them hold agents."""
