"""Shortening text that will be stored. No cut falls inside a word, since masking would not know half a secret."""

from string import ascii_letters, digits

_WORD = f"{ascii_letters}{digits}_+/=.:-"


def head(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return (text[:limit].rstrip(_WORD) if text[limit] in _WORD else text[:limit]) or "…"


def tail(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return (text[-limit:].lstrip(_WORD) if text[-limit - 1] in _WORD else text[-limit:]) or "…"


def both_ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{head(text, limit // 2 - 3)}\n[…]\n{tail(text, limit // 2 - 2)}"
