"""Reading what the agent and the user write."""
