"""Edits that weaken a test, loosen a check or leave a stub."""
