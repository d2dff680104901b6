"""Fitting the evidence and a skill into requests, within a token budget."""
