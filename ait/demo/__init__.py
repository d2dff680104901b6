"""A tour with replayed agents. Only the agents and the model are pretend: the watcher, checks and picker are real."""
