"""The tables that the checks match text with, at little cost to start-up."""

import re
from typing import cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> object:
        # Kept on the instance, so that a later use costs no more than that of a plain pattern.
        value = vars(self)[name] = getattr(re.compile(self._source, self._flags), name)
        return value


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Compiled on first use. Compiling all of ours takes 30 ms, and a session needs only some."""
    return cast("re.Pattern[str]", _Deferred(source, flags))


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())
