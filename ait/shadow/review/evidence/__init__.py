"""What a reviewer may see, masked: the conversation, and the task, plan, rules and changes."""
