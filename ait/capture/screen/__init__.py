"""Reads an agent's state from the layout of its screen.

Agents differ in their words but share a shape: a conversation, a status line, then either a prompt or a dialog.
"""
