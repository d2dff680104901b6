"""A tmux server on another machine: `ait remote` runs there, and talks over its standard input and output."""
