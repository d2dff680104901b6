"""Grok Build."""

from ait.capture.plugins import Profile

PROFILE = Profile("Grok Build", programs=("grok",), verbs=(), marks=r"─ Grok \d.*─╯$")
