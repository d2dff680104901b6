"""Reading a project: its files, its git repository, and its tasks."""
