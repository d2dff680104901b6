"""What has happened to the agents, and how the user and their scripts get to hear of it."""
