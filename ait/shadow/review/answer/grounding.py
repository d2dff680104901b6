"""Checks a model's quotes against what it was given."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from ait.concerns import Concern

SHORTEST = 6
"""Fewer characters than this would be found in almost any text."""

_GAP = re.compile(r"\[(?:\.\.\.|…)\]|\.\.\.|…|[\"”],? (?:and |then |vs\.? )?[\"“]")
_DIFF_MARK = re.compile(r"^[+-]", re.MULTILINE)
_LOOK_ALIKES = str.maketrans("“”‘’–—", "\"\"''--", "`*\\")


def ground(concerns: Iterable[Concern], sent: str) -> tuple[Concern, ...]:
    """Mark the concerns whose quote stands in `sent`. Spacing and Markdown may differ; the words may not."""
    # A quote of several lines from a diff may come with their + and - marks or without.
    sources = (_bare(sent), _bare(_DIFF_MARK.sub("", sent)))
    return tuple(replace(concern, grounded=_is_quoted(concern.evidence, sources)) for concern in concerns)


def _is_quoted(quote: str, sources: tuple[str, ...]) -> bool:
    # A model must write a quote on one line, and some spell its line breaks out.
    for reading in (quote, quote.replace("\\n", " ")):
        for parts in ([reading], _GAP.split(reading)):
            pieces = [piece for piece in map(_bare, parts) if piece]
            if pieces and all(len(piece) >= SHORTEST and any(piece in text for text in sources) for piece in pieces):
                return True
    return False


def _bare(text: str) -> str:
    return "".join(text.translate(_LOOK_ALIKES).split())
