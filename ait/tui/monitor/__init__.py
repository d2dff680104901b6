"""The screen of both monitors, and its parts."""
