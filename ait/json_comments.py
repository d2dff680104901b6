"""JSON with comments, as the agents' CLIs allow in their settings."""

import re

from ait.patterns import regex

_STRING_OR_COMMENT = regex(r'("[^"\\]*(?:\\.[^"\\]*)*"?)|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)|\A\ufeff')


def without_comments(text: str) -> str:
    """The same length, so that a position in one is a position in the other."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
