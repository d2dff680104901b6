"""Colours, and text as ready-made lines."""
