"""One module or folder for each agent CLI, with all that is particular to it. See docs/contributing.md."""
