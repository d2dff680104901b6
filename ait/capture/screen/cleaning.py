"""A pane's screen as plain text."""

from ait.text import plain


def clean(raw: str) -> str:
    """`capture-pane` output without escapes, trailing blanks or trailing empty lines."""
    return "\n".join(line.rstrip() for line in plain(raw).split("\n")).rstrip()
