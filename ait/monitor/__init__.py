"""What a monitor knows and does, apart from how it looks."""
