"""Text as its file holds it, without what a listing, a diff or JSON has put around its lines."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from ait.patterns import regex
from ait.privacy.layout import Span

Found = tuple[str, int, int]
"""A kind of secret, and its span."""
FindSecrets = Callable[[str], Iterable[Found]]

_START = 1000
# A line of .pgpass begins as one of a search does.
_NUMBER = r"(?: {0,8}\d{1,6}[→\t]|[\w./-]{1,100}\.\w{1,10}[:-]\d{1,6}[:-](?![\w*-]{1,63}:\S{1,63}:))"
_NUMBERED = regex(rf"\n{_NUMBER}")
_SIGNED = regex(r"\n[ +-]")
_CARRIAGE_RETURN = regex(r"\r\n")
_SIGNED_FIRST = regex(r"\n(?:\+|-(?![ -]))")
_TABLE_HEADER = regex(r"\t[^\n]{0,500}\Z")
_JSON_STRING = regex(r'"(?:: ?|, ?)"([^"\\\n]*+(?:\\.[^"\\\n]*+)+)')
_ESCAPE = regex(r'\\(?:r\\n|[nt"\\/])')
_ESCAPED = {"n": "\n", "t": "\t"}


class Unwrapped:
    """Each match of `wrapper` has become one character, which `put` gives."""

    def __init__(self, original: str, wrapper: re.Pattern[str], put: str | Callable[[re.Match[str]], str]) -> None:
        self._original, self._wrapper = original, wrapper
        self.text = wrapper.sub(put, original)

    def in_original(self, span: Span) -> Span:
        places, lost = self._losses
        return span[0] + lost[bisect_left(places, span[0])], span[1] + lost[bisect_right(places, span[1] - 1)]

    @cached_property
    def _losses(self) -> tuple[list[int], list[int]]:
        """Where each wrapper was, and how many characters went with those before it."""
        spans = [match.span() for match in self._wrapper.finditer(self._original)]
        lost = [0, *accumulate(end - start - 1 for start, end in spans)]
        return [start - before for (start, _), before in zip(spans, lost, strict=False)], lost


def find_within(text: str, find: FindSecrets) -> Iterator[Found]:
    """What `find` finds once line ends, line numbers and a diff's signs are gone, and in the strings of any JSON."""
    layers = []
    bare = f"\n{text}"
    for wrapper, is_wrapped in ((_CARRIAGE_RETURN, _has_returns), (_NUMBERED, _is_listing), (_SIGNED, _is_diff)):
        if is_wrapped(bare):
            layers.append(Unwrapped(bare, wrapper, "\n"))
            bare = layers[-1].text
    for kind, start, end in (*find(bare), *_in_json(bare, find)):
        for layer in reversed(layers):
            start, end = layer.in_original((start, end))
        yield kind, max(start - 1, 0), end - 1


def _has_returns(text: str) -> bool:
    return "\r" in text


def _is_diff(text: str) -> bool:
    return _SIGNED_FIRST.match(text) is not None or ("@" in text and "\n@@" in text)


def _is_listing(text: str) -> bool:
    """The rows of a table may begin with a number and a tab too."""
    first = _NUMBERED.search(text, 0, _START)
    return first is not None and not _TABLE_HEADER.search(text, 0, first.start())


def _in_json(text: str, find: FindSecrets) -> Iterator[Found]:
    for string in _JSON_STRING.finditer(text) if "\\" in text else ():
        if "\\n" in string[1] or '\\"' in string[1]:
            inner = Unwrapped(string[1], _ESCAPE, lambda escape: _ESCAPED.get(escape[0][-1], escape[0][-1]))
            for kind, start, end in find(inner.text):
                start, end = inner.in_original((start, end))
                yield kind, string.start(1) + start, string.start(1) + end
