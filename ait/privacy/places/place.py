"""A pattern for one place that holds a secret.

Every pattern must stay linear: a repeat is either bounded, or ends the pattern, or cannot be entered twice.
"""

import re
from collections.abc import Callable, Iterator

from ait.patterns import regex
from ait.privacy import values
from ait.privacy.layout import Span

STRING = r"""(?P<value>"[^"\n]{1,300}"|'[^'\n]{1,300}')"""
ARGUMENT = r"""(?P<value>"[^"\n]{1,300}"|'[^'\n]{1,300}'|(?![-<>|&])[^\s"'`;]{1,300})"""


class Place:
    def __init__(
        self,
        signs: str,
        pattern: str,
        holds: Callable[[str], object] = bool,
        kind: str = "password",
        unless: str = "",
        *,
        spreads: bool = False,
    ) -> None:
        """`pattern` has a group `value`, which may take in quotes, and of which `holds` has to be true.

        It is tried on the lines that have one of `signs`, which are in lower case and stand between bars. If it
        `spreads` over several lines, it is tried on all of a text that has one. `unless` is a pattern
        that rules a match out when it comes earlier in the same command.
        """
        self.signs, self.kind, self.spreads = signs.split("|"), kind, spreads
        self._pattern, self._holds, self._unless = regex(pattern), holds, unless

    def find(self, text: str, within: Span) -> Iterator[Span]:
        for match in self._pattern.finditer(text, *within):
            start, end = match.span("value")
            if text[start] in "\"'`" and text[end - 1] == text[start]:
                start, end = start + 1, end - 1
            if self._unless and re.search(rf"(?:{self._unless})[^\n|;&]*$", text[max(0, start - 200) : start]):
                continue
            if not values.stands_in(value := text[start:end][:300]) and self._holds(value):
                yield start, end
