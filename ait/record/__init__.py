"""Advancing an agent's record: the one way from its transcripts into the store."""
